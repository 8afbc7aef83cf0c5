package task

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Owner is a feature that makes tasks, and follows them.
type Owner interface {
	// OnTransition reacts to attempts, endings and callers' changes, in the transaction that made them. It does database work only.
	// What it does to tasks through the journal is not reported back.
	OnTransition(j *Journal, events []Event) error
}

// Locker is an Owner that changes its tasks under a lock of its own.
type Locker interface {
	// Lock locks these definitions' rows. To avoid deadlocks, that comes before locking any task that is not claimed,
	// both here and in the owner's own work.
	Lock(tx *store.Tx, ids []int64)
}

// ReplayFilter is an Owner whose tasks can stand in for one another, so that a replay need not send them all.
type ReplayFilter interface {
	// Needless returns the numbers of the missed tasks that a replay should leave out.
	// picked reports whether the same replay picks some other task.
	Needless(tx *store.Tx, missed []*Record, picked func(*Record) bool) (seqs []int64, err error)
}

// Excuser is a ReplayFilter that is shown the tasks that a replay left out. It excuses those that will never be wanted again.
type Excuser interface {
	ExcuseNeedless(j *Journal, left []*Record, picked func(*Record) bool) error
}

// Presenter is an Owner that has more to show of its tasks.
type Presenter interface {
	Present(r *Record, shown *wire.Task)
}

// Gatekeeper is an Owner whose tasks callers cannot edit at will.
type Gatekeeper interface {
	// CheckEdit refuses an edit, after which the task would have this payload.
	CheckEdit(r *Record, payload []byte) error
}

// Adviser is an Owner that has calls of its own for what a caller would do to a task.
type Adviser interface {
	// Remedy says what to do in place of a call that the state of a task does not allow.
	Remedy(r *Record) i18n.Text
}

// Replayer is an Owner that counts some work as expired without making its tasks.
// It can make those tasks for a replay, or dismiss the work.
type Replayer interface {
	// ReplayUnmade commits in chunks, and returns how many expired tasks it has taken off the ledger, or would in a dry run.
	ReplayUnmade(ctx context.Context, actor audit.Actor, wanted Unmade) (tasks int, err error)
}

// Unmade picks the work of a Replayer.
type Unmade struct {
	// Name is that of one definition, or empty for all.
	Name    string
	Targets []int64
	// It was due from From up to, but not including, To.
	From, To int64
	DryRun   bool
	// Dismiss has it counted as cancelled, instead of being made.
	Dismiss bool
}

// Event is a task as it now stands.
type Event struct {
	*Record
	// Was is how it had ended, or empty if it was open.
	Was wire.State
}

// Reopened reports that the task had ended, and is open again.
func (e Event) Reopened() bool { return e.Was != "" && e.End == "" }

// owners has the owner of each kind of definition that makes tasks.
type owners map[wire.Kind]Owner

// Own registers the owner of the tasks that a kind of definition makes. It is called at start.
func (s *Service) Own(kind wire.Kind, owner Owner) { s.owners[kind] = owner }

// addEvent notes a change for the task's owner or follower, if it has one.
func (j *Journal) addEvent(r *Record, was wire.State) {
	if r.FollowedBy().Kind != "" {
		j.events = append(j.events, Event{Record: r, Was: was})
	}
}

func (j *Journal) tellOwners(events []Event) error {
	for kind, owner := range j.owners {
		own := slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return e.FollowedBy().Kind != kind })
		if len(own) == 0 {
			continue
		}
		if err := owner.OnTransition(j, own); err != nil {
			return err
		}
	}
	return nil
}

func (j *Journal) lockOwners(seqs []int64) error {
	if !j.tx.ConcurrentWrites() {
		return nil
	}
	ids, err := store.Column[int64](j.tx, `SELECT owner FROM tasks WHERE seq {in $1} AND owner <> 0`, seqs)
	if err != nil || len(ids) == 0 {
		return err
	}
	for _, owner := range j.owners {
		if locker, ok := owner.(Locker); ok {
			locker.Lock(j.tx, ids)
		}
	}
	return nil
}

// ownerLabel is the label under which an owner's tasks are indexed. Its key is empty, which no caller's key can be.
func ownerLabel(owner int64) string { return ":" + strconv.FormatInt(owner, 10) }

func ownerID(tx *store.Tx, namespace string, key catalog.Key) (int64, error) {
	definition, err := catalog.Find(tx, namespace, key)
	if err != nil {
		return 0, err
	}
	if definition == nil {
		return 0, problem.Field(fieldOf(key.Kind), "there is no %s %s; see those that exist with: duly get %s",
			i18n.Value(strings.ToLower(string(key.Kind))), problem.Quote(key.Name), key.Kind.Collection())
	}
	return definition.ID, nil
}

// fieldOf returns the field of a filter that names a definition of a kind.
func fieldOf(kind wire.Kind) string { return strings.ToLower(string(kind)) }

// ownerKey returns the one definition that a filter names as the owner, if any.
func ownerKey(given wire.Filter) (key catalog.Key, err error) {
	for _, kind := range wire.OwnerKinds() {
		name := *given.NameOf(kind)
		if name == "" {
			continue
		}
		if key.Name != "" {
			return key, problem.Field(fieldOf(kind), "cannot stand beside %s; give one of the two", fieldOf(key.Kind))
		}
		key = catalog.Key{Kind: kind, Name: name}
	}
	return key, nil
}
