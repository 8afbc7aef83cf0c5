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
	// Draft begins a draft for each of these tasks, in the transaction that claims them.
	// It gives nil for a task that it has put back into the queue.
	Draft(j *Journal, claimed []*Record) ([]Draft, error)
	// Review reads what the drafts need, and has finished by the time of the commit.
	// It is called just before their tasks are sent, so it sees every earlier change.
	Review(tx *store.Tx, drafts []Draft) error
}

// Draft prepares the payload of one attempt. Its methods are called in order, outside any transaction, with Review between them.
type Draft interface {
	// Guarded reports whether Consult may say no. Such a task is not marked as being sent until after that.
	Guarded() bool
	// Consult asks the owner's guards whether to send. If the answer is not yes, outcome becomes the attempt's.
	Consult(ctx context.Context, ask AskGuard) (proceed bool, outcome target.Outcome)
	// Compose writes the payload as of the time sentAt, which is before now only in a repeat.
	Compose(sentAt, now int64) Composition
}

// Replaceable is a Draft whose owner may have another way to reach the same goal.
type Replaceable interface {
	// HasFallback reports, after Compose, whether something else takes the task's place at once if it ends dead.
	HasFallback() bool
}

// AskGuard asks a guard about a task, with this payload.
type AskGuard func(guard *target.Guard, r *Record, payload []byte) (proceed bool, outcome target.Outcome)

// Composition is a payload, or the reason for sending none.
type Composition struct {
	Payload []byte
	// Tokens are the secrets in the payload's signed links. They must never be stored.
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

func (all owners) composerOf(r *Record) Composer {
	composer, _ := all[r.OwnerKind].(Composer)
	return composer
}

// Draft shows newly claimed tasks to their composers, and returns those that are still claimed.
func (j *Journal) Draft(records []*Record) ([]Claimed, error) {
	byComposer := map[Composer][]*Record{}
	for _, r := range records {
		if composer := j.owners.composerOf(r); composer != nil {
			byComposer[composer] = append(byComposer[composer], r)
		}
	}
	drafts := map[*Record]Draft{}
	for composer, own := range byComposer {
		made, err := composer.Draft(j, own)
		if err != nil {
			return nil, err
		}
		for i, r := range own {
			drafts[r] = made[i]
		}
	}
	claimed := make([]Claimed, 0, len(records))
	for _, r := range records {
		draft, hasComposer := drafts[r]
		if hasComposer && draft == nil {
			continue // its composer has put it back
		}
		claimed = append(claimed, Claimed{Record: r, Draft: draft})
		// The claim has marked it as possibly sent, which is too early if a guard may still stop it.
		if draft != nil && r.Sending && draft.Guarded() {
			r.Sending = false
			j.tx.Exec(`UPDATE queue SET sending = FALSE WHERE `+sameClaim, r.Target, r.DueAt, r.Seq, r.Lease, r.Attempts)
		}
	}
	return claimed, j.Write()
}

// Review passes the drafts of these tasks to their composers.
func (s *Service) Review(tx *store.Tx, tasks []Claimed) error {
	byComposer := map[Composer][]Draft{}
	for _, c := range tasks {
		if c.Draft != nil {
			composer := s.owners.composerOf(c.Record)
			byComposer[composer] = append(byComposer[composer], c.Draft)
		}
	}
	for composer, drafts := range byComposer {
		if err := composer.Review(tx, drafts); err != nil {
			return err
		}
	}
	return nil
}
