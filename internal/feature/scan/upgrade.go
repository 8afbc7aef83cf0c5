package scan

import (
	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/lib/strictjson"
)

// AsFiled implements catalog.Migrated. The upgrade wrote `per: item` into scans that had no per.
// A file that still has no per has not changed. So applying it neither removes that setting nor undoes anybody's edit.
func (Kind) AsFiled(stored, file []byte) ([]byte, error) {
	var spec, filed Spec
	if err := json.Unmarshal(stored, &spec); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(file, &filed); err != nil {
		return nil, err
	}
	storedPerItem := spec.Repeat != nil && spec.Repeat.Per == perItem
	fileHasPer := filed.Repeat != nil && filed.Repeat.Per != ""
	if !storedPerItem || fileHasPer {
		return stored, nil
	}
	spec.Repeat.Per = ""
	if spec.Repeat.Every == "" && filed.Repeat == nil {
		spec.Repeat = nil
	}
	return strictjson.Merge(spec)
}
