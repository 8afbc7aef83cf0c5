package task

import (
	"context"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Composer is an Owner whose tasks get their payloads as they are sent.
type Composer interface {
	// Draft begins a draft for each of these tasks, in the transaction that claims them. It gives nil for one that it has put back.
	Draft(j *Journal, claimed []*Record) ([]Draft, error)
	// Review reads what the drafts need, by the time of the commit and just before their tasks are sent. So it sees every earlier change.
	Review(tx *store.Tx, drafts []Draft) error
}

// Draft is one attempt's payload in the making. Its methods are called in order, outside any transaction, with Review between them.
type Draft interface {
	// Guarded reports whether Consult may say no. Such a task is not marked as being sent until after that.
	Guarded() bool
	// Consult asks whoever the owner wants asked. If the answer is not yes, the outcome is that of the attempt.
	Consult(ctx context.Context, ask AskGuard) (proceed bool, outcome target.Outcome)
	// Compose words the payload for the time sentAt, which is before now only in a repeat.
	Compose(sentAt, now int64) Composition
}

// AskGuard puts a task, with this payload, to a guard.
type AskGuard func(guard *target.Guard, r *Record, payload []byte) (proceed bool, outcome target.Outcome)

// Composition is a payload, or the reason for sending none.
type Composition struct {
	Payload []byte
	// Tokens are those of the payload's signed links, which no record may hold.
	Tokens []string
	// Note is added to the attempt's detail.
	Note i18n.Text
	// End, unless it is empty, ends the task for Reason.
	End    wire.State
	Reason i18n.Text
	// NotBefore, unless it is 0, puts the task off.
	NotBefore int64
}

// Claimed is a task that is to be sent, with its draft if it has a Composer.
type Claimed struct {
	*Record
	Draft Draft
}

func composerOf(all owners, r *Record) Composer {
	composer, _ := all[r.OwnerKind].(Composer)
	return composer
}

// Draft shows newly claimed tasks to their composers, and returns those that are still claimed.
func (j *Journal) Draft(records []*Record) ([]Claimed, error) {
	shares := map[Composer][]*Record{}
	for _, r := range records {
		if composer := composerOf(j.owners, r); composer != nil {
			shares[composer] = append(shares[composer], r)
		}
	}
	drafts := map[*Record]Draft{}
	for composer, share := range shares {
		made, err := composer.Draft(j, share)
		if err != nil {
			return nil, err
		}
		for i, r := range share {
			drafts[r] = made[i]
		}
	}
	claimed := make([]Claimed, 0, len(records))
	for _, r := range records {
		if draft, composed := drafts[r]; draft != nil || !composed {
			claimed = append(claimed, Claimed{r, draft})
		}
		if draft := drafts[r]; draft != nil && r.Sending && draft.Guarded() {
			r.Sending = false
			j.tx.Exec(`UPDATE queue SET sending = FALSE WHERE `+stillHeld, r.Target, r.DueAt, r.Seq, r.Lease, r.Attempts)
		}
	}
	return claimed, j.Write()
}

// Review passes the drafts of these tasks to their composers.
func (s *Service) Review(tx *store.Tx, tasks []Claimed) error {
	shares := map[Composer][]Draft{}
	for _, c := range tasks {
		if c.Draft != nil {
			composer := composerOf(s.owners, c.Record)
			shares[composer] = append(shares[composer], c.Draft)
		}
	}
	for composer, drafts := range shares {
		if err := composer.Review(tx, drafts); err != nil {
			return err
		}
	}
	return nil
}
