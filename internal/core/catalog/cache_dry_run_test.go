package catalog_test

import (
	"encoding/json"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// lookingKind reads the cached targets while it is saved, as a kind that makes tasks would.
type lookingKind struct {
	catalog.Kind
	targets *target.Directory
}

func (k lookingKind) Applied(tx *store.Tx, _, _ *catalog.Definition) error {
	_, err := k.targets.Current(tx)
	return err
}

func TestADryRunLeavesNothingInACache(t *testing.T) {
	each(t, func(_ *testing.T, f fixture) {
		f.Catalog = catalog.New(f.DB, map[wire.Kind]catalog.Kind{wire.KindTarget: lookingKind{task.TargetKind{Kind: f.Kind}, f.Targets}})
		tried := documentOf(catalog.Key{Kind: wire.KindTarget, Name: "tried"}, `"type": "test"`)
		f.request(wire.Apply{Documents: []json.RawMessage{tried}, DryRun: true})
		f.apply(shopWith(`"rate": "1/s"`))
		f.Must(f.DB.Read(f.T.Context(), func(tx *store.Tx) error {
			targets, err := f.Targets.Current(tx)
			if err != nil {
				return err
			}
			f.equal(targets.In(lin.Namespace)["tried"] != nil, false)
			f.equal(targets.In(lin.Namespace)[shop.Name] != nil, true)
			return nil
		}))
	})
}
