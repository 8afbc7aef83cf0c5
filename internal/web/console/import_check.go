package console

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/tool/importer"
	"github.com/duly-scheduler/duly/wire"
)

// findDifferences lists what a checked file changes, and sums up all that the visitor is to confirm,
// whether the page has room for it or not.
func (p *importPage) findDifferences(file importer.Import, options importer.Options) (err error) {
	p.zone = file.Zone()
	sum := sha256.New()
	sum.Write(p.Upload.content)
	// Whether to cancel is chosen beside the list, and the time that counts as past moves on by itself.
	options.CancelGone, options.SkipBefore = false, time.Time{}
	_, _ = fmt.Fprint(sum, options) // a hash takes everything
	if err := addToSum(sum, p.Summary); err != nil {
		return err
	}
	p.Changes, err = firstOf(file.Changes(), sum)
	if err != nil {
		return err
	}
	p.Gone, err = firstOf(file.Gone(), sum)
	if err != nil {
		return err
	}
	slices.SortStableFunc(p.Changes, func(a, b importer.Change) int { return urgency(b) - urgency(a) })
	p.Finding = hex.EncodeToString(sum.Sum(nil))
	return nil
}

// urgency puts the rows that will change before those with a conflict, and those before the rest.
func urgency(change importer.Change) (most int) {
	weights := map[wire.FieldOutcome]int{wire.FieldTaken: 2, wire.FieldOverwritten: 2, wire.FieldConflict: 1}
	for _, field := range change.Fields {
		most = max(most, weights[field.Outcome])
	}
	return most
}

// OwnColumn gives the header of a field such as data.Amount, and nothing for one of Duly's.
func (importPage) OwnColumn(field string) string {
	_, header, _ := strings.Cut(field, ".")
	return header
}

func addToSum(sum hash.Hash, value any) error {
	encoded, err := wire.Marshal(value)
	sum.Write(encoded)
	return err
}

// firstOf adds all of the items to a sum, and returns those that a page shows.
func firstOf[T any](items iter.Seq2[T, error], sum hash.Hash) (shown []T, err error) {
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		if err := addToSum(sum, item); err != nil {
			return nil, err
		}
		if len(shown) < shownBadRows {
			shown = append(shown, item)
		}
	}
	return shown, nil
}

// FieldValue shows one side of a change.
func (p importPage) FieldValue(field, value string) string {
	if due, isTime := importer.TimeOf(field, value); isTime {
		return importer.DueText(due, p.zone)
	}
	return value
}

// Due shows a due time on the clocks of the import's zone.
func (p importPage) Due(due wire.Time) string { return importer.DueText(due.Time, p.zone) }
