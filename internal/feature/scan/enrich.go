package scan

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/feature/scan/llm"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	questionsAtOnce = 4
	// maxFailuresInARow is how many questions in a row may go unanswered before a run stops asking.
	maxFailuresInARow = 8
	// bytesPerToken estimates what a prompt costs.
	bytesPerToken = 3
)

var (
	errNoTimeToAsk  = i18n.Errorf("the run's budget of time was used up")
	errModelFailing = i18n.Errorf("the model had failed too often in this run")
)

// enricher asks a model on behalf of one run, within the run's budget of tokens.
type enricher struct {
	*session
	client *llm.Client
	// unusable is why there is no client.
	unusable error
	modelID  string

	mu    sync.Mutex
	spent int64
	// reserved is the most that the questions under way may cost, with their answers and reasoning.
	reserved       int64
	failuresInARow int
	// answered is signalled when a question ends.
	answered sync.Cond
}

func (s *session) newEnricher(ctx context.Context, spent int64) *enricher {
	e := &enricher{session: s, spent: spent}
	e.answered.L = &e.mu
	e.unusable = s.service.DB.Read(ctx, func(tx *store.Tx) error {
		d, err := catalog.FindLive(tx, s.Namespace, catalog.Key{Kind: wire.KindModel, Name: s.Enrich.Model})
		if err != nil {
			return err
		}
		e.modelID = strconv.FormatInt(d.ID, 10)
		e.client, err = s.service.Models.Open(d)
		return err
	})
	return e
}

func (e *enricher) close() {
	if e.client != nil {
		e.client.Close()
	}
}

// enrich gives each item that is acted on a judgement, or the reason why it has none. It asks nothing after the deadline.
func (e *enricher) enrich(ctx context.Context, deadline time.Time, verdicts []*verdict) {
	askCtx, stop := context.WithDeadline(ctx, deadline)
	defer stop()
	var group errgroup.Group
	group.SetLimit(questionsAtOnce)
	for _, v := range verdicts {
		if !v.acting() || v.Presence != source.Present {
			continue
		}
		group.Go(func() error {
			judgement, err := e.judgement(ctx, askCtx, v)
			if err != nil {
				v.finding.JudgementError = target.PrintableText(i18n.Of(err))
			} else {
				v.finding.Judgement = judgement
			}
			return nil
		})
	}
	_ = group.Wait() // None of them fails.
}

// judgement returns the stored answer about an item, or asks for one. It stores an answer at once, so that a crash does not waste it.
// ctx bounds the work with the store, and askCtx the question.
func (e *enricher) judgement(ctx, askCtx context.Context, v *verdict) ([]byte, error) {
	prompt, question, err := e.questionAbout(v)
	if err != nil {
		return nil, err
	}
	var storedQuestion, storedAnswer string
	err = e.service.DB.Read(ctx, func(tx *store.Tx) error {
		const query = `SELECT question, answer FROM judgements WHERE key = $1 AND scan = $2`
		_, err := tx.Get(query, store.Args{v.Key, e.ID}, &storedQuestion, &storedAnswer)
		return err
	})
	if err != nil {
		return nil, err
	}
	answer := []byte(storedAnswer)
	if storedQuestion == question {
		return answer, nil
	}
	if !e.isLegacyQuestion(v, storedQuestion) {
		quotable := textsOf([]any{v.vars["item"], v.previous})
		answer, err = e.ask(askCtx, llm.Question{Prompt: prompt, Fields: e.Enrich.Fields, Quotable: quotable})
		if err != nil {
			return nil, err
		}
	}
	// If this fails the answer is still good, and the page's own commit reports what is wrong with the store.
	_ = e.service.DB.Write(ctx, func(tx *store.Tx) error {
		tx.Exec(`
			INSERT INTO judgements (scan, key, question, answer) VALUES ($1, $2, $3, $4)
			{on conflict (key, scan) update} question = $3, answer = $4`, e.ID, v.Key, question, plain.Storable(string(answer)))
		return nil
	})
	return answer, nil
}

// questionAbout returns the prompt for an item, and the hash that its answer is stored under.
func (e *enricher) questionAbout(v *verdict) (prompt, hash string, err error) {
	prompt, err = e.prompt.Text(v.vars)
	if err != nil {
		return "", "", i18n.Errorf("the prompt could not be made: %w", err)
	}
	fields, err := wire.Marshal(e.Enrich.Fields)
	if err != nil {
		return "", "", err
	}
	return prompt, hashOf(fmt.Appendf(fields, " %s %s", e.modelID, prompt)), nil
}

func (e *enricher) ask(ctx context.Context, q llm.Question) ([]byte, error) {
	if e.unusable != nil {
		return nil, e.unusable
	}
	promptTokens := int64(len(q.Prompt)/bytesPerToken) + 1
	maxTokens, err := e.reserve(ctx, promptTokens)
	if err != nil {
		return nil, err
	}
	q.MaxTokens = maxTokens
	answer, err := e.client.Ask(ctx, q)
	e.release(promptTokens+maxTokens, answer.Tokens, err != nil)
	return answer.JSON, err
}

// reserve sets aside the tokens of a prompt and its answer, and returns how many the answer may take.
func (e *enricher) reserve(ctx context.Context, promptTokens int64) (maxTokens int64, err error) {
	// A question may be asked twice, if thinking leaves no room for its first answer.
	wanted := 2*e.client.MaxTokens() + promptTokens
	available := func() int64 { return e.tokenBudget - e.spent - e.reserved - promptTokens }

	e.mu.Lock()
	defer e.mu.Unlock()
	// Questions mostly cost far less than they reserve, so it is worth waiting for those under way.
	for e.reserved > 0 && available() < wanted {
		e.answered.Wait()
	}
	maxTokens = min(wanted, available())
	switch {
	case maxTokens <= 0:
		return 0, i18n.Errorf("the run's budget of %d tokens was used up", e.tokenBudget)
	case ctx.Err() != nil:
		return 0, errNoTimeToAsk
	case e.failuresInARow >= maxFailuresInARow:
		return 0, errModelFailing
	}
	e.reserved += promptTokens + maxTokens
	return maxTokens, nil
}

// release replaces what was reserved for a question by what it has cost.
func (e *enricher) release(reserved, cost int64, failed bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.reserved -= reserved
	e.spent += cost
	if failed {
		e.failuresInARow++
	} else {
		e.failuresInARow = 0
	}
	e.answered.Broadcast()
}
