package scan

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Explain says what has happened to an item, and what a run would do with it now.
func (s *Service) Explain(ctx context.Context, namespace, name string, query wire.ExplainQuery) (wire.Explanation, error) {
	if !isValidKey(query.Key) {
		return wire.Explanation{}, problem.Field("key", "is required, and may be %d bytes at most; give the item's", source.MaxKeyBytes)
	}
	opened, err := s.openNamed(ctx, namespace, name)
	if err != nil {
		return wire.Explanation{}, err
	}
	defer opened.close()
	if query.BusinessDate != "" {
		if err := checkDate(query.BusinessDate); err != nil {
			return wire.Explanation{}, err
		}
	}
	e := &explainer{session: opened, language: i18n.Reader(ctx), result: wire.Explanation{Key: query.Key}}
	err = e.explain(ctx, query.BusinessDate)
	return e.result, err
}

// explainer writes one explanation. Nothing of it is stored, so it is put into the reader's words at once.
type explainer struct {
	*session
	language i18n.Language
	result   wire.Explanation

	was itemRow
	// lastFinding is nil if the item has none.
	lastFinding *finding
}

func (e *explainer) explain(ctx context.Context, businessDate string) error {
	var past string
	err := e.service.DB.Read(ctx, func(tx *store.Tx) (err error) {
		past, err = e.describePast(tx)
		return err
	})
	if err != nil {
		return err
	}
	present := e.describePresent(ctx, businessDate)

	isHidden := e.result.Presence == wire.ItemHidden || (e.result.Presence == "" && e.was.Presence == source.Hidden)
	if isHidden {
		// The next run erases what is kept of the item. Its errors are left out too, since they may quote its values.
		if e.lastFinding != nil {
			e.result.Finding = new(e.lastFinding.erased().show(e.language))
		}
		e.result.Reason = e.sentences(past, present)
		return nil
	}
	if e.lastFinding != nil {
		e.result.Finding = new(e.lastFinding.show(e.language))
	}
	e.result.ActionError, err = e.actionError(ctx)
	if err != nil {
		return err
	}
	e.result.Reason = e.sentences(past, e.describeLastError(present), e.describeOwed(), present, e.describeActionError(present))
	return nil
}

// sentences joins those that are not empty.
func (e *explainer) sentences(sentences ...string) string {
	return plain.Storable(joinWords(e.language, "sentences|%s %s", sentences...))
}

// describePast loads what is remembered of the item, and says what has been done about it.
func (e *explainer) describePast(tx *store.Tx) (string, error) {
	key := e.result.Key
	items, err := loadItems(tx, e.memoryID(), []string{key})
	if err != nil {
		return "", err
	}
	e.was = items[key]
	findings, err := loadFindings(tx, `key = $1 AND scan + 0 = $2 ORDER BY run DESC, seq + 0 DESC LIMIT 1`, key, e.ID)
	if err != nil {
		return "", err
	}
	if len(findings) > 0 {
		e.lastFinding = &findings[0]
	}
	tasks, err := task.LoadByIDs(tx, e.Namespace, []string{e.was.Task})
	if err != nil {
		return "", err
	}

	live := e.was
	var aboutPreview, aboutTask string
	if e.Preview {
		// A preview does not count as acting, so the live scan's memory says what has been done.
		items, err := loadItems(tx, e.ID, []string{key})
		if err != nil {
			return "", err
		}
		live = items[key]
		aboutPreview = e.language.Say("The scan is in preview, and sends nothing.")
	}
	if len(tasks) > 0 {
		e.result.TaskState = tasks[0].State()
		aboutTask = e.language.Say("Its task %s is %s.", e.was.Task, i18n.Value(e.result.TaskState))
	}
	// Release 1.0.0 counted a de-duplicated item as acted on. Only the finding tells the two apart.
	if f := e.lastFinding; f != nil && live.Acts == 1 && f.Decision == wire.DecisionDeduplicated && f.Task != "" {
		live.Taken = 1
	}
	e.result.Acted = live.Acts > live.Taken
	return e.sentences(e.describeActs(live), aboutPreview, aboutTask), nil
}

func (e *explainer) describeActs(live itemRow) string {
	switch {
	case !e.result.Acted:
		return e.language.Say("It has not been acted on.")
	case live.Taken > 0:
		return e.language.Say("It was acted on for an earlier match.")
	case live.ActedAt != 0:
		return e.language.Say("It was last acted on at %s.", wire.UnixMilli(live.ActedAt))
	}
	return e.language.Say("Its last action was withdrawn.")
}

// describeLastError is empty if the last run had no error, or if another sentence tells the reader the same.
func (e *explainer) describeLastError(present string) string {
	lastError := e.language.Words(e.was.Error)
	isActionError := e.result.ActionError != "" && strings.Contains(lastError, e.result.ActionError)
	if e.was.Error.IsZero() || isActionError || strings.Contains(present, lastError) {
		return ""
	}
	return e.language.Say("The last run failed on it: %s.", e.was.Error)
}

// describeActionError is empty if the action has no error, or if another sentence tells the reader the same.
func (e *explainer) describeActionError(present string) string {
	if e.result.ActionError == "" || strings.Contains(present, e.result.ActionError) {
		return ""
	}
	return e.language.Say("Its action failed: %s", e.result.ActionError)
}

// describeOwed is empty if nothing is owed.
func (e *explainer) describeOwed() string {
	var dates []string
	for _, owed := range e.was.OwedDates {
		dates = append(dates, owed.Date)
	}
	if len(dates) == 0 {
		return ""
	}
	return e.language.Say("It failed for %s, which is still owed. "+
		"The next run tries again, and so does duly scan run %s --business-date %s.",
		joinWords(e.language, "list|%s, %s", dates...), e.Name, dates[0])
}

// describePresent says what a run would do with the item now, or why that cannot be known.
func (e *explainer) describePresent(ctx context.Context, businessDate string) string {
	sentence, err := e.predict(ctx, businessDate)
	if err == nil {
		return sentence
	}
	if _, isMistake := problem.As(err); isMistake {
		return e.language.Say("A run would now fail as a whole: %s.", err)
	}
	return e.language.Say("It could not be read now: %s.", err)
}

// predict reads the item and judges it as a run would.
func (e *explainer) predict(ctx context.Context, businessDate string) (string, error) {
	date, err := e.dateOrToday(businessDate)
	if err != nil {
		return "", err
	}
	env, err := e.environmentAt(ctx, moment{now: e.service.DB.Now(), date: date, shards: 1})
	if err != nil {
		return "", err
	}
	item, err := e.readItem(ctx, env)
	if err != nil {
		return "", err
	}
	e.result.Presence = presences[item.Presence]
	if item.Presence == source.Present {
		e.result.Values = evidenceOf(item.Fields)
	}
	verdicts, err := e.decide(ctx, env, []source.Item{item}, nil)
	if err != nil {
		return "", err
	}
	e.addressAll(verdicts)
	e.renderAll(env, verdicts)
	v := new(verdict) // An item that neither matches nor is remembered gets no verdict.
	if len(verdicts) > 0 {
		v = verdicts[0]
	}
	if v.Err != nil {
		return e.describeFailure(item, v), nil
	}
	e.result.Matches = &v.matched
	if !v.matched {
		return e.describeMismatch(env, item, v), nil
	}
	return e.describeMatch(ctx, v)
}

var presences = map[source.Presence]wire.ItemPresence{
	source.Present: wire.ItemPresent,
	source.Deleted: wire.ItemAbsent,
	source.Hidden:  wire.ItemHidden,
}

// readItem checks the scan's names as a run does, and then reads the item.
func (e *explainer) readItem(ctx context.Context, env *environment) (source.Item, error) {
	mistake, err := e.checkNames(ctx, env)
	if mistake != nil {
		return source.Item{}, mistake
	}
	if err != nil {
		return source.Item{}, err
	}
	item, err := e.lookUp(ctx, env, e.result.Key)
	if !errors.Is(err, source.ErrCannotFind) {
		return item, err
	}
	item = e.searchListing(ctx, env, []string{e.result.Key})[0]
	if item.Fields == nil {
		return item, item.Err // It was not listed, so an error is the listing's.
	}
	return item, nil
}

func (e *explainer) describeFailure(item source.Item, v *verdict) string {
	if item.Presence == source.Hidden {
		return e.language.Say("It may not be read.")
	}
	failure := i18n.Of(e.source.opened.Scrub(v.Err))
	// They are compared in English, because that is all that release 1.0.0 stored.
	if i18n.English.Words(failure) == i18n.English.Words(v.was.Error) {
		return e.language.Say("A run would now fail on it in the same way.")
	}
	return e.language.Say("A run would now fail on it: %s.", failure)
}

func (e *explainer) describeMismatch(env *environment, item source.Item, v *verdict) string {
	switch {
	case item.Presence == source.Hidden:
		return e.language.Say("It may not be read.")
	case item.Presence == source.Deleted && e.SQL != "":
		return e.language.Say("The query does not return it, so the rule never sees it: the query leaves it out, or no row has this key.")
	case item.Presence == source.Deleted:
		return e.language.Say("The source does not list it: it is gone, or the query leaves it out.")
	}
	vars := v.vars
	if vars == nil {
		vars = e.varsFor(env, &verdict{Item: item})
	}
	e.result.FalseParts = falseParts(e.mentions().when.False(vars))
	return e.language.Say("It does not match, since this is false: %s.", cmp.Or(formatFalseParts(e.result.FalseParts), e.When))
}

func (e *explainer) describeMatch(ctx context.Context, v *verdict) (string, error) {
	isDuplicate := v.idTaken || !v.needsAction
	switch {
	case v.noRecipient:
		return e.language.Say("It matches, but none of its recipients is among its readers."), nil
	case v.stuck, v.isFailing() && v.currentTask.Owner == 0:
		return e.language.Say("It matches, and counts as failed: %s.", v.failure), nil
	case v.isFailing() && v.replaces != nil:
		return e.language.Say("It matches, and its task is being retried. A run would replace the payload, if that is stale."), nil
	case v.isFailing():
		return e.language.Say("It matches, and its task is being retried as it is."), nil
	case e.Preview && isDuplicate:
		return e.language.Say("It matches, and the preview has shown it already."), nil
	case e.Preview:
		return e.language.Say("A run would now show it in the preview: %s.", v.reason), nil
	case !isDuplicate:
		return e.language.Say("A run would now act on it: %s.", v.reason), nil
	case e.blocksAction(v.currentTask):
		return e.describeBlockingTask(ctx, v.currentTask)
	case v.idTaken, v.was.Taken > 0 && v.currentTask != nil:
		return e.language.Say("It matches, but the task %s exists already, so it is de-duplicated.", v.currentTask.ID), nil
	}
	return e.language.Say("It matches, but is de-duplicated: it is acted on once per %s.", e.per), nil
}

func falseParts(clauses []expr.Clause) []wire.FalsePart {
	var parts []wire.FalsePart
	for _, clause := range clauses {
		part := wire.FalsePart{Condition: clause.Source}
		for _, operand := range clause.Operands {
			value := plain.Storable(expr.Show(operand.Value))
			part.Operands = append(part.Operands, wire.Operand{Expression: operand.Source, Value: value})
		}
		parts = append(parts, part)
	}
	return parts
}

// formatFalseParts uses only signs, so that it reads the same in every language.
func formatFalseParts(parts []wire.FalsePart) string {
	var texts []string
	for _, part := range parts {
		var operands []string
		for _, operand := range part.Operands {
			operands = append(operands, operand.Expression+" = "+operand.Value)
		}
		text := part.Condition
		if len(operands) > 0 {
			text += " (" + strings.Join(operands, ", ") + ")"
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "; ")
}
