package scan

import (
	"context"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// objection is why an action that was decided on earlier must not go out.
type objection struct {
	kind objectionKind
	// recipient is set only for kindNotAReader.
	recipient string
}

type objectionKind int

const (
	kindNone objectionKind = iota
	kindItemFinished
	kindItemUnreadable
	kindItemReassigned
	kindScanDeleted
	kindNotAReader
)

var (
	noObjection    = objection{kind: kindNone}
	itemFinished   = objection{kind: kindItemFinished}
	itemUnreadable = objection{kind: kindItemUnreadable}
	itemReassigned = objection{kind: kindItemReassigned}
	// scanDeleted stops all that a scan with readers has made, since its readers can no longer be checked.
	scanDeleted = objection{kind: kindScanDeleted}
)

// text is empty for noObjection.
func (o objection) text() i18n.Text {
	switch o.kind {
	case kindItemFinished:
		return i18n.Say("its item is finished, or gone")
	case kindItemUnreadable:
		return i18n.Say("its item can no longer be read")
	case kindItemReassigned:
		return i18n.Say("its item is now for someone else")
	case kindScanDeleted:
		return i18n.Say("the scan has been deleted")
	case kindNotAReader:
		return i18n.Say("%s may no longer read its item", problem.Quote(o.recipient))
	case kindNone:
	}
	return i18n.Text{}
}

// withdrawnBecause is the reason of a task that its scan has taken back.
func withdrawnBecause(why i18n.Text) i18n.Text { return i18n.Say("withdrawn by its scan: %s", why) }

// recheck judges an item again, as of the moment at which its action was decided on.
// listed is the item as a listing has just given it, or nil. If the item must be looked up, the error may be source.ErrCannotFind.
func (s *session) recheck(ctx context.Context, found *ActionData, key string, listed *source.Item, mustMatch bool) (objection, error) {
	env, err := s.environmentAt(ctx, found.moment())
	if err != nil {
		return noObjection, err
	}
	// A row that this run's query leaves out may still be in the query as of the action's moment.
	needsLookUp := listed == nil || (listed.Presence == source.Deleted && s.source.Traits().Exact)
	if !needsLookUp {
		return s.objectionTo(ctx, env, *listed, found.To, mustMatch)
	}
	item, err := s.lookUp(ctx, env, key)
	if err != nil {
		return noObjection, err
	}
	return s.objectionTo(ctx, env, item, found.To, mustMatch)
}

// objectionTo says why a recipient must not be told of an item that has just been read. With mustMatch, the rule must still pick it.
func (s *session) objectionTo(ctx context.Context, env *environment, item source.Item, to string, mustMatch bool) (objection, error) {
	switch {
	case item.Err != nil:
		return noObjection, item.Err
	case item.Presence == source.Hidden:
		return itemUnreadable, nil
	case item.Presence == source.Deleted && mustMatch:
		return itemFinished, nil
	case item.Presence == source.Deleted:
		return noObjection, nil
	}
	if err := s.checkFieldsBeforeSend(ctx, env, item, mustMatch); err != nil {
		return noObjection, err
	}
	vars := s.varsForUnchanged(env, item)
	if mustMatch && s.when != nil {
		holds, err := s.when.Holds(vars)
		if err != nil {
			return noObjection, err
		}
		if !holds {
			return itemFinished, nil
		}
	}
	if s.readers == nil {
		return noObjection, nil
	}
	readers, err := s.readersOf(vars)
	if err != nil {
		return noObjection, err
	}
	return s.objectionToRecipient(to, readers), nil
}

// objectionToRecipient objects if the person with an ID is not among an item's readers.
func (s *session) objectionToRecipient(to string, readers []string) objection {
	if s.isReader(to, readers) {
		return noObjection
	}
	return objection{kind: kindNotAReader, recipient: to}
}
