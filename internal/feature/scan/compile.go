package scan

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/wire"
)

const (
	maxPageSize = 10_000
	maxVars     = 32
	day         = 24 * time.Hour

	defaultPageSize           = 500
	defaultPageSizeWithEnrich = 20
	defaultTimeout            = 30 * time.Second
	defaultTimeBudget         = 10 * time.Minute
	defaultTokenBudget        = 200_000
)

// Each list of variables adds to the one before it. Only an action's words have the model's judgement,
// so a judgement can change no rule and pick no recipient.
var (
	runVariables  = []string{"now", "business_date", "today", "shard", "shards", "scan", "param"}
	ruleVariables = slices.Concat(runVariables, []string{"vars", "first_run", "item", "key", "previous", "change", "diff"})
	factVariables = slices.Concat(ruleVariables, []string{"level", "link"})
	wordVariables = slices.Concat(factVariables, []string{"judgement", "judgement_error"})
)

var (
	// titleVariables are all that a digest's title has.
	titleVariables = []string{"scan", "business_date", "today", "to", "display_name", "count"}
	// dateVariables hold the business date, and clockVariables are all that move with the time.
	dateVariables  = []string{"business_date", "today"}
	clockVariables = []string{"now", "business_date", "today"}
	// changeVariables need a copy of the item as it was last seen.
	changeVariables = []string{"previous", "change", "diff"}

	varName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
)

// scan is one version of a scan, compiled, with its defaults filled in.
type scan struct {
	*catalog.Definition
	Spec
	// unusable is why this node cannot read it, or nil.
	unusable error
	// fingerprint differs between versions that cannot share a saved position.
	fingerprint string

	zone                                    *time.Location
	vars                                    map[string]*expr.Template
	when, level, link, readers, itemVersion *expr.Expression
	prompt                                  *expr.Template
	per                                     per
	every, fullEvery, pace, timeBudget      time.Duration
	itemBudget, tokenBudget                 int64
	action
	// tracksChanges says that a copy of every item is kept, so that its changes can be told.
	tracksChanges bool
	rule          rule

	// mentions are worked out when they are first needed.
	mentions func() *mentions

	// These are caches.
	reader   atomic.Pointer[boundReader]
	versions atomic.Pointer[versions]
	zones    atomic.Pointer[cachedZones]
}

// action has the compiled settings of a task, a reminder or a digest.
type action struct {
	id, title, line, policy, dueAt, dueZone, url *expr.Template
	labels                                       map[string]*expr.Template
	payload, to, escalateTo                      *expr.Document
	after, expiresAfter                          time.Duration
}

func compile(d *catalog.Definition) *scan {
	s := &scan{Definition: d}
	if err := strictjson.Decode(d.Document, &s.Spec); err != nil {
		s.unusable = err
		return s
	}
	var r field.Reader
	if s.Source == "" {
		r.Fail("source", "is required; name the source to read")
	}
	s.zone = r.Zone("zone", s.Zone)
	s.readTuning(&r)
	s.readVars(&r)
	s.readRule(&r)
	s.readAction(&r)
	s.mentions = sync.OnceValue(func() *mentions { return s.findMentions(r.Compiled) })
	s.tracksChanges = s.uses(changeVariables...)
	r.Add(s.analyseRule())

	withoutTuning := s.Spec
	withoutTuning.TuningSpec = TuningSpec{}
	encoded, err := strictjson.Merge(withoutTuning)
	s.fingerprint = hashOf(encoded)
	s.unusable = problem.Join(r.Err(), err)
	return s
}

// readTuning reads the settings that say how much is read, and how fast.
func (s *scan) readTuning(r *field.Reader) {
	s.timeBudget = cmp.Or(r.Duration("budget.time", s.Budget.Time, time.Millisecond), defaultTimeBudget)
	s.itemBudget = cmp.Or(int64(r.Count("budget.items", s.Budget.Items, math.MaxInt32)), math.MaxInt64)
	s.tokenBudget = cmp.Or(int64(r.Count("budget.tokens", s.Budget.Tokens, math.MaxInt32)), defaultTokenBudget)
	s.pace = r.Duration("pace", s.Pace, 0)

	pageSize := r.Count("page_size", s.TuningSpec.PageSize, maxPageSize)
	if s.Enrich != nil {
		pageSize = cmp.Or(pageSize, defaultPageSizeWithEnrich)
	}
	pageSize = cmp.Or(pageSize, defaultPageSize)
	s.Query.PageSize = int(min(int64(pageSize), s.itemBudget))
	s.Query.Timeout = cmp.Or(r.Duration("timeout", s.TuningSpec.Timeout, time.Millisecond), defaultTimeout)
	if changes := s.Changes; changes != nil {
		s.Lookback = r.Duration("changes.lookback", cmp.Or(changes.Lookback, "5m"), 0)
		s.fullEvery = r.Duration("changes.full_every", changes.FullEvery, time.Millisecond)
	}
}

// readVars compiles the scan's own variables, and tells the query which it may bind.
func (s *scan) readVars(r *field.Reader) {
	query := &s.Query
	query.Variables = []string{"now", "business_date", "shard", "shards"}
	if s.Vars["today"] == nil { // A scan may define its own today, which the query then binds.
		query.Variables = append(query.Variables, "today")
	}
	s.vars = map[string]*expr.Template{}
	if len(s.Vars) > maxVars {
		r.Fail("vars", "may have %d entries at most", maxVars)
		return
	}
	for _, name := range slices.Sorted(maps.Keys(s.Vars)) {
		if !varName.MatchString(name) || slices.Contains(query.Variables, name) {
			r.Fail("vars."+name, "needs another name: a letter and then letters, digits or underscores, and not one that Duly gives")
		}
		query.Variables = append(query.Variables, name)
		// Text is a template. Any other value is used as it is.
		var text string
		if err := json.Unmarshal(s.Vars[name], &text); err == nil {
			s.vars[name] = r.Template("vars."+name, text, runVariables)
		}
	}
}

func (s *scan) readRule(r *field.Reader) {
	s.when = r.Expression("when", s.When, ruleVariables)
	s.level = r.Expression("level", s.Level, ruleVariables)
	s.link = r.Expression("link", s.Link, ruleVariables)
	s.readers = r.Expression("readers", s.Readers, ruleVariables)
	s.itemVersion = r.Expression("item_version", s.ItemVersion, ruleVariables)

	repeat := cmp.Or(s.Repeat, new(RepeatSpec))
	s.per = cmp.Or(repeat.Per, perMatch)
	s.every = r.Duration("repeat.every", repeat.Every, time.Millisecond)
	r.Check("repeat.per", field.OneOf(s.per, perMatch, perItem, perLevel, perChange, perDay, perRun))
	if s.per == perLevel && s.Level == "" {
		r.Fail("level", "is required with repeat.per level; give an expression that grades an item")
	}
	if enrich := s.Enrich; enrich != nil {
		s.prompt = requiredTemplate(r, "enrich.prompt", enrich.Prompt, factVariables)
		require(r, "enrich.model", enrich.Model)
		r.Add(problem.Under("enrich", enrich.Fields.Check()))
	}
}

func require[T ~string | ~[]byte](r *field.Reader, name string, value T) {
	if len(value) == 0 {
		r.Fail(name, "is required")
	}
}

func requiredTemplate(r *field.Reader, name, text string, variables []string) *expr.Template {
	require(r, name, text)
	return r.Template(name, text, variables)
}

func (s *scan) readAction(r *field.Reader) {
	spec := &s.Action
	r.Check("action.priority", field.OneOf(spec.Priority, wire.High, wire.Normal, wire.Low))
	isTask := spec.hasTaskSettings()
	isReminder := spec.Reminder != nil
	isDigest := spec.Digest != nil
	switch {
	case isTask && !isReminder && !isDigest:
		s.readTask(r, spec)
	case isReminder && !isTask && !isDigest:
		s.readReminder(r, spec.Reminder)
	case isDigest && !isTask && !isReminder:
		s.readDigest(r, spec.Digest)
	default:
		r.Fail("action", "must be one of: target, with any id and payload; reminder; digest")
	}
}

func (a *ActionSpec) hasTaskSettings() bool {
	return a.Target != "" || a.ID != "" || len(a.Payload) > 0 || a.After != "" || a.ExpiresAfter != "" || a.Labels != nil
}

func (s *scan) readTask(r *field.Reader, spec *ActionSpec) {
	require(r, "action.target", spec.Target)
	s.id = r.Template("action.id", spec.ID, factVariables)
	s.payload = r.Document("action.payload", spec.Payload, wordVariables)
	s.after = r.Duration("action.after", spec.After, 0)
	s.expiresAfter = r.Duration("action.expires_after", spec.ExpiresAfter, time.Millisecond)
	s.labels = map[string]*expr.Template{}
	for key, value := range spec.Labels {
		s.labels[key] = r.Template("action.labels."+key, value, factVariables)
	}
	to := recipientSetting(spec.Payload)
	s.to = r.Document("action.payload.to", to, factVariables)
	if s.readers != nil && to == nil {
		r.Fail("readers", "needs a recipient to check; give the action's payload a field to, or use a digest")
	}
}

// recipientSetting returns a payload's member "to", in any case of letters. It returns nil if there is none.
func recipientSetting(payload []byte) []byte {
	var members map[string]jsontext.Value
	if err := json.Unmarshal(payload, &members); err != nil {
		return nil // A payload that is not an object has no recipient.
	}
	for _, name := range []string{"to", "To", "TO", "tO"} {
		if to, found := members[name]; found {
			return to
		}
	}
	return nil
}

func (s *scan) readReminder(r *field.Reader, spec *ReminderSpec) {
	const at = "action.reminder."
	s.id = r.Template(at+"id", spec.ID, factVariables)
	s.policy = requiredTemplate(r, at+"policy", spec.Policy, factVariables)
	s.dueAt = requiredTemplate(r, at+"due_at", spec.DueAt, factVariables)
	s.dueZone = r.Template(at+"zone", spec.Zone, factVariables)
	require(r, at+"to", spec.To)
	s.to = r.Document(at+"to", spec.To, factVariables)
	s.escalateTo = r.Document(at+"escalate_to", spec.EscalateTo, factVariables)
	s.title = requiredTemplate(r, at+"title", spec.Title, wordVariables)
	s.url = r.Template(at+"url", spec.URL, factVariables)
	s.payload = r.Document(at+"data", spec.Data, wordVariables)
	r.Check(at+"gone", field.OneOf(spec.Gone, goneDone, goneCancel, goneKeep))
	if s.Repeat != nil {
		r.Fail("repeat", "does not go with a reminder, which follows its item and has its policy's steps; remove it")
	}
}

func (s *scan) readDigest(r *field.Reader, spec *DigestActionSpec) {
	const at = "action.digest."
	require(r, at+"via", spec.Via)
	s.to = r.Document(at+"to", spec.To, factVariables)
	s.title = r.Template(at+"title", spec.Title, titleVariables)
	s.line = requiredTemplate(r, at+"line", spec.Line, wordVariables)
	if s.readers != nil && spec.To == nil {
		r.Fail(at+"to", "is required with readers, since a group's members cannot be checked; name the recipients")
	}
}

// variableUser is an expression, a template or a document.
type variableUser interface {
	Uses(variables ...string) bool
}

// uses reports whether anything that is evaluated for an item reads any of the variables.
func (s *scan) uses(variables ...string) bool {
	settings := []variableUser{
		s.when, s.level, s.link, s.readers, s.itemVersion, s.prompt,
		s.id, s.title, s.line, s.policy, s.dueAt, s.dueZone, s.url, s.payload, s.to, s.escalateTo,
	}
	for _, label := range s.labels {
		settings = append(settings, label)
	}
	return slices.ContainsFunc(settings, func(setting variableUser) bool { return setting.Uses(variables...) })
}

// varsUse reports whether any of the scan's own variables reads any of these.
func (s *scan) varsUse(variables ...string) bool {
	for _, template := range s.vars {
		if template.Uses(variables...) {
			return true
		}
	}
	return false
}

// ruleUses reports whether any of the variables decides which items match, or at which level.
func (s *scan) ruleUses(variables ...string) bool {
	return s.varsUse(variables...) || s.when.Uses(variables...) || s.level.Uses(variables...)
}

// picksEvents reports whether the rule picks what has happened to an item, and not its present state. An event stays true.
func (s *scan) picksEvents() bool {
	return s.when.Uses(changeVariables...) || (s.when == nil && s.tracksChanges)
}

// dependsOnTime reports whether an item that has not changed can come to need an action.
func (s *scan) dependsOnTime() bool { return s.ruleUses(clockVariables...) || s.every > 0 }

func (s *scan) rechecks() bool { return s.Action.Recheck == nil || *s.Action.Recheck }

// mustStillMatch reports whether an action is sent only while its item still matches.
func (s *scan) mustStillMatch() bool { return s.rechecks() && !s.picksEvents() }

// memoryID is the number that the scan's position and items are stored under. A preview has its own.
func (s *scan) memoryID() int64 {
	if s.Preview {
		return -s.ID
	}
	return s.ID
}

// parameterCall finds, in JSON, the calls of param whose first argument is plain text.
var parameterCall = regexp.MustCompile(`\bparam\(\s*(?:\\"|')([\pL\pN._-]+)(?:\\"|')\s*[,)]`)

func parametersNamedIn(document []byte) []string {
	var names []string
	for _, call := range parameterCall.FindAllSubmatch(document, -1) {
		names = append(names, string(call[1]))
	}
	return names
}

// references lists the definitions that the scan names. A name that a template gives is not known yet.
func (s *scan) references(document []byte) []catalog.Reference {
	var references []catalog.Reference
	refer := func(setting string, kind wire.Kind, name string) {
		if name != "" && !isTemplate(name) {
			references = append(references, catalog.Reference{Field: setting, Key: catalog.Key{Kind: kind, Name: name}})
		}
	}
	refer("source", wire.KindSource, s.Source)
	refer("action.target", wire.KindTarget, s.Action.Target)
	if s.Action.Digest != nil {
		refer("action.digest.via", wire.KindTarget, s.Action.Digest.Via)
	}
	if s.Action.Reminder != nil {
		refer("action.reminder.policy", wire.KindPolicy, s.Action.Reminder.Policy)
	}
	if s.Enrich != nil {
		refer("enrich.model", wire.KindModel, s.Enrich.Model)
	}
	for _, name := range parametersNamedIn(document) {
		refer("param", wire.KindParameter, name)
	}
	return references
}
