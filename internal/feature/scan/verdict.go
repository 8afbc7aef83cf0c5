package scan

import (
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// verdict is what is to become of one item. Working it out writes nothing.
type verdict struct {
	source.Item
	// was is what the scan remembered of the item, and next is what it will remember unless the item fails.
	was  itemRow
	next itemMemory
	// snapshot is the copy of its fields to store. It is nil to keep the stored one, or dropSnapshot.
	snapshot []byte
	// previous holds its fields as they were last seen.
	previous map[string]any
	vars     expr.Vars
	// formerKey is the key that it is remembered under, if the scan's key has been changed since.
	formerKey string
	// legacy is the item as release 1.0.0 would have judged it, if that release acted on it last.
	legacy *verdict

	matched bool
	// needsAction says that the scan should act on the item. The reason tells people why, and decides nothing.
	needsAction bool
	reason      i18n.Text
	// mark and parts identify the occasion, and become the memory's Marks and Parts.
	mark    string
	parts   map[string]string
	finding finding
	// backdated says that the run is for a date before the item's last action or stop.
	backdated bool
	// newOccasion says that the default, repeat.per match, has found a reason to act on the item again.
	newOccasion bool
	// noRecipient says that none of its recipients may be told of it.
	noRecipient bool
	// noLongerOwed says that it was owed for a date, and no longer matches as of that date.
	noLongerOwed bool

	// actionID is the id of the task or the reminder that it would get.
	actionID string
	// lastTask is the task of its last action, and withdrawsLast says that this is to be taken back.
	lastTask      *task.Record
	withdrawsLast bool
	// currentTask is the task that stands for its action now, if it matches.
	currentTask *task.Record
	// idTaken says that a task has the action's id already, and is to be left as it is.
	idTaken bool
	// replaces is the task whose place the action takes.
	replaces *task.Record
	// earlierEnv is what the replaced task was first rendered with. It is nil if the action is rendered as of this run.
	earlierEnv *environment
	// cameBack says that it is acted on because its task was skipped or cancelled.
	cameBack bool
	// failure says why its action is not getting through: its task is being retried, or the item is stuck.
	failure i18n.Text
	// stuck says that it goes on matching after its task has ended.
	stuck bool

	// task or reminder is the action, once that has been rendered.
	task     *task.Owned
	reminder *reminder.SetRequest
	// amendment is what becomes of its lines in earlier digests, if it is acted on.
	amendment amendment
}

func (v *verdict) requestAction(reason i18n.Text) {
	v.needsAction = true
	v.reason = reason
}

func (v *verdict) dropAction() {
	v.needsAction = false
	v.reason = i18n.Text{}
}

// acting reports whether the item needs an action, and nothing stands in the way.
func (v *verdict) acting() bool { return v.needsAction && !v.idTaken && !v.noRecipient && v.Err == nil }

func (v *verdict) isFailing() bool { return !v.failure.IsZero() }

func (v *verdict) markStuck(why i18n.Text) {
	v.stuck = true
	v.failure = why
}

// fail notes the item's first error. Its memory then stays as it was, so that the next run finds the same change.
func (v *verdict) fail(err error) {
	if v.Err == nil {
		v.Err = err
		v.dropAction()
	}
}

// check fails the item with the error that one of the scan's settings gave, unless that is nil.
func (v *verdict) check(setting string, err error) {
	if err != nil {
		v.fail(i18n.Errorf("%s: %w", setting, err))
	}
}

// encodeFields returns a snapshot of some of the item's fields, or fails the item.
func (v *verdict) encodeFields(fields map[string]any) []byte {
	snapshot, err := snapshotOf(fields)
	if err != nil {
		v.fail(i18n.Errorf("its fields: %w", err))
	}
	return snapshot
}

// cause returns why the item has failed, or nil. A reminder's error is known only once the commit has tried to set it.
func (v *verdict) cause() error {
	if v.acting() && v.reminder != nil {
		return v.reminder.Err
	}
	return v.Err
}

// newFinding returns a copy of the item's finding, which a commit may change.
func (v *verdict) newFinding() *finding {
	f := v.finding
	f.Key = v.Key
	f.Reason = v.reason
	return &f
}
