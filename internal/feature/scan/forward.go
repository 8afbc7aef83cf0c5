package scan

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// addressees are the people that an item names, as a finding has them. The zero value means that they are not known.
type addressees struct {
	ids       []string
	described []wire.Recipient
}

// excludes reports whether the person with an ID is known not to be among them.
func (a addressees) excludes(id string) bool { return len(a.ids) > 0 && !slices.Contains(a.ids, id) }

// currentAddressees returns the zero value for an item that names nobody who may be told, so that its line stays where it is.
func (s *session) currentAddressees(vars expr.Vars, readers []string) addressees {
	v := &verdict{vars: vars, next: itemMemory{Readers: readers}}
	s.pickAddressees(v)
	if v.Err != nil {
		return addressees{}
	}
	return addressees{ids: v.finding.To, described: v.finding.People}
}

// canForward reports whether a line's recipients can be worked out again from its item alone.
func (s *scan) canForward() bool {
	return s.Action.Digest != nil && !s.Preview && s.to != nil && !s.to.Uses("previous", "change", "diff", "first_run")
}

// addresseesOfItem is currentAddressees for the item of a finding, which has just been read again.
func (s *session) addresseesOfItem(env *environment, f finding, item source.Item) addressees {
	vars := s.varsForUnchanged(env, item)
	vars["level"] = f.Level
	vars["link"] = f.Link
	if s.readers == nil {
		return s.currentAddressees(vars, nil)
	}
	readers, err := s.readersOf(vars)
	if err != nil {
		return addressees{}
	}
	return s.currentAddressees(vars, readers)
}

// forwardReassigned moves the lines whose items now name other people out of the draft's digest, and into digests for those people.
func (d *draft) forwardReassigned(ctx context.Context) error {
	if len(d.reassigned) == 0 {
		return nil
	}
	// A digest that loses all its lines is about to end, and keeps its data.
	data := d.task.Terms.Data
	rest := without(foundOf(d.task).Findings, slices.Collect(maps.Keys(d.reassigned)))
	if len(rest) > 0 {
		data = dataWithFindings(d.task, rest)
	}
	return d.moveLines(ctx, data, d.readdress)
}

// moveLines gives the draft's digest new data. In the same transaction it sends the digests that take over the lines which it has lost.
func (d *draft) moveLines(ctx context.Context, data *task.Data, newDigests func(*store.Tx) ([]*ActionData, error)) error {
	var edited task.Record
	err := d.service.DB.Write(ctx, func(tx *store.Tx) error {
		j, err := d.service.Tasks.Begin(tx)
		if err != nil {
			return err
		}
		lockScan(tx, d.scan.ID)
		edited = *d.task
		j.SetData(&edited, data)
		digests, err := newDigests(tx)
		if err != nil || len(digests) == 0 {
			return err
		}
		// A line may come back to an earlier recipient. Without the suffix, the new digest would get the id of their old one.
		return d.scan.sendDigests(j, digests, "from", strconv.FormatInt(d.task.Seq, 10))
	})
	if err != nil {
		return err
	}
	d.task.Terms = edited.Terms
	return nil
}

// readdress notes the new addressees in the reassigned findings. It returns digests for those who do not have the lines yet.
func (d *draft) readdress(tx *store.Tx) ([]*ActionData, error) {
	var digests []*ActionData
	byRecipient := map[string]*ActionData{}
	for _, findingID := range slices.Sorted(maps.Keys(d.reassigned)) {
		newcomers, err := d.readdressFinding(tx, findingID)
		if err != nil {
			return nil, err
		}
		for _, id := range newcomers {
			if byRecipient[id] == nil {
				found := *foundOf(d.task)
				found.To = id
				found.Findings = nil
				found.After = ""
				byRecipient[id] = &found
				digests = append(digests, &found)
			}
			byRecipient[id].Findings = append(byRecipient[id].Findings, findingID)
		}
	}
	return digests, nil
}

// readdressFinding stores a finding's new addressees, and returns those that it did not have before. It leaves an erased finding alone.
func (d *draft) readdressFinding(tx *store.Tx, findingID int64) (newcomers []string, err error) {
	var encoded string
	if _, err := tx.Get(`SELECT finding FROM findings WHERE seq = $1`, store.Args{findingID}, &encoded); err != nil {
		return nil, err
	}
	var f finding
	if err := json.Unmarshal([]byte(encoded), &f); err != nil {
		return nil, err
	}
	if f.Erased {
		return nil, nil
	}
	current := d.reassigned[findingID]
	for _, id := range current.ids {
		if !slices.Contains(f.To, id) {
			newcomers = append(newcomers, id)
		}
	}
	f.To = current.ids
	f.People = current.described
	encoded, err = f.encode()
	if err != nil {
		return nil, err
	}
	tx.Exec(`UPDATE findings SET finding = $2 WHERE seq = $1`, findingID, encoded)
	tx.Exec(`
		UPDATE findings SET decision = 'created', failed_task = '', task_error = ''
		WHERE seq = $1 AND failed_task = $2`, findingID, d.task.ID)
	return newcomers, nil
}
