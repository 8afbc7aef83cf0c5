package alert

import (
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// StandardName is the name of the alert that watches a metric from the start.
func StandardName(m wire.Metric) string { return strings.ReplaceAll(string(m), "_", "-") }

func standardKey(m wire.Metric) catalog.Key {
	return catalog.Key{Kind: wire.KindAlert, Name: StandardName(m)}
}

// Standard lists the metrics that a namespace watches from the start.
func Standard(namespace string) []wire.Metric {
	var standard []wire.Metric
	for _, m := range wire.Metrics() {
		if namespace == wire.DefaultNamespace || !metrics[m].ofCluster {
			standard = append(standard, m)
		}
	}
	return standard
}

// Provide gives a new namespace its standard alerts.
func Provide(tx *store.Tx, definitions *catalog.Catalog, namespace string) error {
	for _, m := range Standard(namespace) {
		if err := definitions.Provide(tx, namespace, standardKey(m), []byte(metrics[m].standard)); err != nil {
			return err
		}
	}
	return nil
}

// ProvideMissing gives each namespace the standard alerts that later releases have added. One that someone has deleted stays deleted.
func ProvideMissing(tx *store.Tx, definitions *catalog.Catalog) error {
	for _, m := range wire.Metrics() {
		key := standardKey(m)
		lacking, err := store.Column[string](tx, `
			SELECT name FROM namespaces n
			WHERE (SELECT id FROM definitions d WHERE d.namespace = n.name AND d.kind = $1 AND d.name = $2) IS NULL`,
			string(key.Kind), key.Name)
		if err != nil {
			return err
		}
		for _, namespace := range lacking {
			if !slices.Contains(Standard(namespace), m) {
				continue
			}
			if err := definitions.Provide(tx, namespace, key, []byte(metrics[m].standard)); err != nil {
				return err
			}
		}
	}
	return nil
}
