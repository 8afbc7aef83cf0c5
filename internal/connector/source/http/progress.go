package http

import (
	"math/big"
	"regexp"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// progress is what one pass hands to the next.
type progress struct {
	// Time or Number is the greatest value of the changes column.
	Time   time.Time `json:"time,omitzero"`
	Number *big.Int  `json:"number,omitzero"`
	// Trail goes with Number, once a pass has ended.
	Trail *source.Trail `json:"trail,omitzero"`
	// Cursor is the service's own.
	Cursor string `json:"cursor,omitzero"`
}

var numberForm = regexp.MustCompile(`^(\d{1,40})(?:\.\d+)?$`)

// note takes in one item's value of the changes column.
func (p *progress) note(value string, zone *time.Location) error {
	if parts := numberForm.FindStringSubmatch(value); parts != nil {
		if number, _ := new(big.Int).SetString(parts[1], 10); p.Number == nil || number.Cmp(p.Number) > 0 {
			p.Number = number
		}
		return nil
	}
	changed, err := expr.Time(value, zone)
	if changed.After(p.Time) {
		p.Time = changed
	}
	return err
}

// since is always below the greatest value, so that a tie is read whether or not the service's bound is inclusive.
func (p *progress) since(lookback time.Duration) any {
	switch {
	case !p.Time.IsZero():
		return p.Time.Add(-max(lookback, time.Second)).Truncate(time.Second)
	case p.Trail != nil && p.Trail.From != nil && p.Trail.From.Sign() > 0:
		return expr.FromJSON([]byte(new(big.Int).Sub(p.Trail.From, big.NewInt(1)).String()))
	}
	return nil
}

// keep takes a page's value of the service's cursor, if it has one.
func (p *progress) keep(cursor *expr.Expression, vars expr.Vars, v veil) error {
	if cursor == nil {
		return nil
	}
	value, err := cursor.Value(vars)
	if err != nil || value == nil || value == "" {
		return err
	}
	text, isScalar := textOf(value)
	if !isScalar {
		return i18n.Errorf("gave %s; make it give text, a number or nil", describe(value))
	}
	p.Cursor, err = v.conceal(text)
	return err
}

func (p *progress) cursor(v veil) any {
	if p.Cursor == "" {
		return nil
	}
	return v.reveal(p.Cursor)
}
