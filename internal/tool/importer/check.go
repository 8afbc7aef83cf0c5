package importer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

// mostHeldBack is how many bad rows wait for the end of the first pass. With more, a second pass reports them.
const mostHeldBack = 10_000

// Check goes through the file on a guess of which sheet it is. If that proves wrong, it goes through it again.
func (j *job[T]) Check(report func(*sheet.BadRow), progress func(int)) (Summary, error) {
	heldBack, guessedRight, err := j.firstPass(j.options.Name, progress)
	// Read as another import's, a sheet may seem new, and show whose it is only when it is read as a new one.
	for range 2 {
		reading := j.readingOf(j.origin.home)
		if err != nil || sameReading(reading, j.reading) {
			break
		}
		if err := j.readAs(reading); err != nil {
			return Summary{}, err
		}
		heldBack, guessedRight, err = j.firstPass(cmp.Or(j.origin.home, j.options.Name), progress)
	}
	if err == nil && (!guessedRight || j.summary.Bad > len(heldBack)) {
		heldBack = nil
		err = j.pass(nil, report, progress)
	}
	for _, bad := range heldBack {
		report(bad)
	}
	j.summary.Import = j.origin.identity
	j.summary.Gone = len(j.origin.gone)
	j.summary.GoneUnsure = j.origin.goneUnsure
	j.noteLookalikes()
	j.summary.Import.ReadWith = j.recalledFlags()
	if err == nil && j.contacts != nil {
		j.summary.NewContacts, err = j.contacts.tryMaking(j.ctx, j.api)
	}
	return j.summary, err
}

// firstPass checks the table as the sheet of the import that is guessed, if any, and then settles its origin.
func (j *job[T]) firstPass(guess string, progress func(int)) (heldBack []*sheet.BadRow, guessedRight bool, err error) {
	j.keyHeader, err = j.findKey()
	if err != nil {
		return nil, false, err
	}
	j.keyBy(j.keyHeader)
	if err := j.survey(j.ctx, j.table); err != nil {
		return nil, false, err
	}
	holdBack := func(bad *sheet.BadRow) {
		if len(heldBack) < mostHeldBack {
			heldBack = append(heldBack, bad)
		}
	}
	j.origin = origin{home: guess}
	clues := newClues(j.options)
	if err := j.pass(clues, holdBack, progress); err != nil {
		return heldBack, false, err
	}
	guessedRight, err = j.recognize(clues)
	return heldBack, guessedRight, err
}

// pass has every row checked, and counts them. It gathers clues unless that is nil.
func (j *job[T]) pass(clues *clues, report func(*sheet.BadRow), progress func(int)) error {
	j.plans, j.summary = j.plans[:0], Summary{}
	var columns Columns
	lines := map[uint64]int32{}
	entries := func(yield func(entry[T], error) bool) {
		for e, err := range j.entries(&columns) {
			if err == nil && e.id != "" && !e.past && !e.unreadable {
				j.noteID(&e, lines)
			}
			if !yield(e, err) {
				return
			}
		}
	}
	err := inBatches(j.ctx, entries, j.checkBatch, func(b *batch[T]) {
		for i := range b.entries {
			e := &b.entries[i]
			if clues != nil {
				j.gather(clues, e)
			}
			j.count(e)
			if e.cause != "" {
				report(&sheet.BadRow{Line: e.line, Cause: e.cause})
			}
		}
		progress(j.summary.Rows)
	})
	if clues != nil {
		clues.lines = lines
	}
	columns.Source = j.table.Source()
	j.summary.Columns = columns
	if err == nil && j.summary.Rows == 0 {
		return i18n.Errorf("it has no rows beneath its header; check the export that made it")
	}
	return err
}

// noteID makes a row bad if an earlier one has its id.
func (j *job[T]) noteID(e *entry[T], lines map[uint64]int32) {
	key := j.key(e.id)
	first, twice := lines[key]
	switch {
	case !twice:
		lines[key] = int32(e.line)
	case e.derived:
		e.cause = j.language.Say("it repeats line %d; remove one, or add a column id that tells them apart", first)
	default:
		e.cause = j.language.Say("id: %s is also on line %d; give each row its own, or give --column id=- if that column holds no ids",
			problem.Quote(e.id), first)
	}
	e.repeated = twice
}

// checkBatch gives each entry that is sent what the server says of it.
func (j *job[T]) checkBatch(ctx context.Context, b *batch[T]) error {
	if err := j.ask(ctx, b); err != nil {
		return err
	}
	again := false
	for i := range b.entries {
		if e := &b.entries[i]; j.keepsOther(e) {
			j.takeOther(e)
			again = true
		}
	}
	if !again {
		return nil
	}
	if err := j.ask(ctx, b); err != nil {
		return err
	}
	for i := range b.entries {
		if e := &b.entries[i]; e.tookOther && e.check.Effect == wire.Created { // it is a new row after all
			j.takeOther(e)
		}
	}
	return nil
}

func (j *job[T]) ask(ctx context.Context, b *batch[T]) error {
	requests := b.requests()
	check, err := j.check(ctx, requests)
	if err != nil {
		return err
	}
	if len(check.Items) != len(requests) {
		return i18n.Errorf("the reply is not from Duly's API; check the server's URL")
	}
	next := 0
	for i := range b.entries {
		if e := &b.entries[i]; e.isSent() {
			e.check = &check.Items[next]
			next++
		}
	}
	return nil
}

// keepsOther reports whether a row was read the other way when it was last imported. That is no change in the sheet.
func (j *job[T]) keepsOther(e *entry[T]) bool {
	if e.other == nil || e.check == nil {
		return false
	}
	stored, other := e.check.Stored, e.other.likeness
	if stored == nil {
		return e.check.Pruned // only the server can tell
	}
	if j.name() == wire.ImportOfTasks {
		return stored.Likeness.What == other.What
	}
	return stored.Likeness.When == other.When && (j.options.Midnight == "" || !stored.Open)
}

// count adds a row to the summary and to the plans. It may find that the row is bad.
func (j *job[T]) count(e *entry[T]) {
	s, p := &j.summary, plan{key: uint32(j.key(e.id)), other: e.tookOther}
	switch {
	case e.past:
		s.SkippedPast++
	case e.cause == "":
		e.cause = j.language.Words(j.judge(e, &p))
	}
	if e.cause != "" {
		s.Bad++
		s.UnknownContacts = withUnknown(s.UnknownContacts, e.unknown)
	}
	s.Rows++
	j.plans = append(j.plans, p)
}

// judge counts a row as the server found it, or returns why it is bad.
func (j *job[T]) judge(e *entry[T], p *plan) (cause i18n.Text) {
	s, check := &j.summary, e.check
	if cause := j.refusal(e); !cause.IsZero() {
		return cause
	}
	p.differs = len(check.Changes) > 0
	if p.differs {
		s.Differing++
	}
	if hasOutcome(check.Changes, wire.FieldConflict) {
		s.Conflicts++
	}
	ended := hasOutcome(check.Changes, wire.FieldEnded)
	// A task's id that exists with other content must not pass for done.
	needsLeave := check.Effect == wire.Updated || (ended && j.name() == wire.ImportOfTasks)
	switch {
	case needsLeave && !j.options.Update && !j.options.Overwrite:
		s.NeedUpdate++
		return j.needsUpdate(e)
	case check.Effect == wire.Created:
		s.Created++
	case check.Effect == wire.Updated:
		s.Updated++
	case ended:
		s.Finished++
	default:
		s.Existing++
	}
	p.stores = check.Effect != wire.Unchanged
	makesContacts := j.contacts != nil && j.contacts.want(e.toMake, check)
	if p.stores {
		j.noteWarnings(e)
		if (check.AtOnce || check.Missed) && e.isDueBefore(time.Now()) {
			s.Skippable++
		}
	} else if (check.Remember || makesContacts) && j.origin.owns(check.Stored, e.resemblance()) {
		p.remembers = true
		s.ToRemember++
	}
	return i18n.Text{}
}

func hasOutcome(changes []wire.FieldChange, outcome wire.FieldOutcome) bool {
	return slices.ContainsFunc(changes, func(change wire.FieldChange) bool { return change.Outcome == outcome })
}

// refusal says why a row cannot be stored, even with leave to update.
func (j *job[T]) refusal(e *entry[T]) i18n.Text {
	check, stored := e.check, e.check.Stored
	if stored != nil && (len(check.Changes) > 0 || check.Errors != nil) {
		if cause := j.clash(e, stored); !cause.IsZero() {
			return cause
		}
	}
	if check.Errors == nil {
		return i18n.Text{}
	}
	if !e.unknownCause.IsZero() {
		return e.unknownCause
	}
	causes := make([]i18n.Text, len(check.Errors))
	for i, fault := range check.Errors {
		causes[i] = i18n.Say("%s: %s", fault.Field, fault.Message) // the server has worded the message for the reader
	}
	return i18n.Join("causes|%s. %s", causes...)
}

// clash says why a row that differs from what has its id is another thing, as when two sheets both number their rows from 1.
func (j *job[T]) clash(e *entry[T], stored *wire.ImportedRow) i18n.Text {
	id := problem.Quote(e.id)
	owner := id
	if stored.Title != "" {
		owner = problem.Quote(stored.Title)
	}
	resembles := e.resemblance()
	owns := j.origin.owns(stored, resembles)
	sheetIsAsBefore := e.likeness == stored.Likeness && e.check.Effect == wire.Unchanged && !hasOutcome(e.check.Changes, wire.FieldEnded)
	switch {
	case sheetIsAsBefore:
		return i18n.Text{}
	case !owns && stored.Import != "":
		return i18n.Say("the id %s belongs to %s of the import %s; give it another id, or give --column id=-; "+
			"if this is that sheet, give --name %[3]s", id, owner, problem.Quote(stored.Import))
	case !owns && !j.options.Overwrite:
		return i18n.Say("the id %s belongs to %s, which is not from this sheet; give it another id, or give --column id=-; "+
			"to replace it, give --overwrite", id, owner)
	case j.name() == wire.ImportOfReminders && !stored.Open && resembles == unlike && !e.isRetitled() && !j.options.Overwrite:
		return i18n.Say("the id %s belongs to %s, which is done or cancelled; "+
			"give this row another id, or give --overwrite if it is the same thing", id, owner)
	}
	return i18n.Text{}
}

// needsUpdate is the cause for a row that would change something without leave.
func (j *job[T]) needsUpdate(e *entry[T]) i18n.Text {
	id := problem.Quote(e.id)
	cause := i18n.Say("the reminder %s exists, and differs from this row; give --update to take the row's changes", id)
	if j.name() == wire.ImportOfTasks {
		cause = i18n.Say("the task %s exists, and differs from this row; give --update to take the row's changes", id)
	}
	if e.derived {
		return i18n.Say("%s, or add a column id if they are two things", cause)
	}
	return cause
}

// noteWarnings counts the warnings of a row that is to be stored, and keeps the first of each kind.
func (j *job[T]) noteWarnings(e *entry[T]) {
	s := &j.summary
	if e.check.AtOnce {
		s.AtOnce++
	}
	if e.check.Missed {
		s.Missed++
	}
	note := func(count *int, first **sheet.BadRow, cause i18n.Text) {
		if cause.IsZero() {
			return
		}
		*count++
		if *first == nil {
			*first = &sheet.BadRow{Line: e.line, Cause: j.language.Words(cause)}
		}
	}
	note(&s.Unreachable, &s.FirstUnreachable, i18n.Verbatim(e.check.Unreachable))
	note(&s.Rounded, &s.FirstRounded, e.rounded)
	note(&s.OtherAddress, &s.FirstOtherAddress, e.otherAddress)
}
