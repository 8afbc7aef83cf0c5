package catalog

import (
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// maxBrokenNamed bounds the dependants that a refusal describes. The rest are counted.
const maxBrokenNamed = 5

// Dependant is a Kind whose definitions need more of those they refer to than that they exist.
type Dependant interface {
	// DependsOn is the kind of those definitions.
	DependsOn() wire.Kind
	// Fits checks a saved definition against one that it refers to. It returns a problem if the two no longer go together.
	// It ignores what else may be wrong, such as a secret of its own that has gone missing.
	Fits(tx *store.Tx, d, referent *Definition) error
}

// CheckReferences checks a definition against each of the references that name it.
func CheckReferences(references []Reference, referent *Definition) error {
	for _, reference := range references {
		if reference.Key != referent.Key || reference.Suits == nil {
			continue
		}
		if err := reference.Suits(referent.Document); err != nil {
			return problem.Field(reference.Field, "%s", err)
		}
	}
	return nil
}

// checkDependants refuses a change that breaks definitions which depend on it. Those in the same apply are checked in their new form.
func (w *writer) checkDependants(p *pendingSave) error {
	if p.before == nil {
		return nil
	}
	broken, err := w.brokenDependants(p.after)
	if err != nil {
		return err
	}
	if len(broken) == 0 {
		return nil
	}
	if more := len(broken) - maxBrokenNamed; more > 0 {
		broken = append(broken[:maxBrokenNamed], i18n.Say("dependants|%d more", more))
	}
	return problem.Conflict("this change of %s would break %s; change or delete what depends on it first, or change both in one apply",
		p.Text(), i18n.Join("%s and %s", broken...))
}

// brokenDependants describes the dependants that a definition does not suit.
// It also checks the dependants of those that it suits, since calendars build on each other.
func (w *writer) brokenDependants(changed *Definition) ([]i18n.Text, error) {
	var broken []i18n.Text
	queued := map[int64]bool{}
	queue := []*Definition{changed}
	for len(queue) > 0 {
		referent := queue[0]
		queue = queue[1:]
		dependants, err := w.dependants(referent)
		if err != nil {
			return nil, err
		}
		for _, d := range dependants {
			err := w.kinds[d.Kind].(Dependant).Fits(w.tx, d, referent)
			refusal, isRefused := problem.As(err)
			switch {
			case isRefused:
				broken = append(broken, i18n.Say("%s (%s)", d.Text(), refusal))
			case err != nil:
				return nil, err
			case !queued[d.ID]:
				queued[d.ID] = true
				queue = append(queue, d)
			}
		}
	}
	return broken, nil
}

// dependants returns the definitions that depend on one, oldest first.
// It starts from their kinds and not from its referrers, among which may be any number of schedules.
func (w *writer) dependants(referent *Definition) ([]*Definition, error) {
	var ids []int64
	for name, kind := range w.kinds {
		if dependant, ok := kind.(Dependant); !ok || dependant.DependsOn() != referent.Kind {
			continue
		}
		found, err := store.Column[int64](w.tx, `
			SELECT id FROM definitions
			WHERE namespace = $1 AND kind = $2
				AND (SELECT referrer FROM definition_references WHERE referrer = id AND referent = $3) IS NOT NULL`,
			referent.Namespace, string(name), referent.ID)
		if err != nil {
			return nil, err
		}
		ids = append(ids, found...)
	}
	if len(ids) == 0 {
		return nil, nil
	}
	return load(w.tx, `v.version = d.version AND d.id {in $1} ORDER BY d.id`, ids)
}
