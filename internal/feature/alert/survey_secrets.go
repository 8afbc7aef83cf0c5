package alert

import (
	"strings"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// lostSecrets gives a reading for each definition that has any. Its detail names the fields.
func (v *survey) lostSecrets(*rule) ([]reading, error) {
	lost, err := catalog.LostSecrets(v.tx, v.namespace)
	if err != nil {
		return nil, err
	}
	fields := map[wire.AlertSubject][]string{}
	var definitions []wire.AlertSubject
	for _, secret := range lost {
		definition := subject(secret.Kind, secret.Name)
		if fields[definition] == nil {
			definitions = append(definitions, definition)
		}
		fields[definition] = append(fields[definition], secret.Field)
	}
	var readings []reading
	for _, definition := range definitions {
		readings = append(readings, reading{
			subject: definition,
			Figures: wire.Figures{Value: float64(len(fields[definition]))},
			detail:  i18n.Verbatim(strings.Join(fields[definition], ", ")),
		})
	}
	return readings, nil
}
