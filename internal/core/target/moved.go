package target

import (
	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/store"
)

// MovedSince reports whether the target has been given another URL since a time.
func (t *Target) MovedSince(tx *store.Tx, at int64) (bool, error) {
	if t.SavedAt <= at {
		return false, nil
	}
	earlier, err := catalog.VersionAt(tx, t.ID, at)
	if err != nil {
		return false, err
	}
	if earlier == nil {
		return false, nil
	}
	var then, now struct {
		URL string `json:"url"`
	}
	if err := json.Unmarshal(earlier.Document, &then); err != nil {
		return false, err
	}
	if err := json.Unmarshal(t.Document, &now); err != nil {
		return false, err
	}
	return then.URL != now.URL, nil
}
