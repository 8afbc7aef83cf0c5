package console

import (
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

func (c *console) routeTasks() {
	c.handle("GET /search", search)
	c.handle("GET /tasks", listTasks)
	c.handle("GET /task", showTask)
	c.handle("POST /task/{name}", actOnTask)
	c.handle("GET /new/task", showNewTask)
	c.handle("POST /new/task", createTask)
	c.handle("GET /task/edit", showTaskEdit)
	c.handle("POST /task/edit", editTask)
}

// filter reads a filter from the form. Its times are then shown in the visitor's zone.
func (v *visit) filter() wire.Filter {
	f := wire.Filter{
		Target: v.Value("target"), Schedule: v.Value("schedule"), Policy: v.Value("policy"),
		Scan: v.Value("scan"), Import: v.Value("import"),
	}
	f.From = v.instant("from")
	f.To = v.instant("to")
	if f.From != "" || f.To != "" {
		f.Zone = v.Zone.String()
	}
	if states := v.Value("state"); states != "" {
		f.State = strings.Split(states, ",")
	}
	for _, label := range v.form["label"] {
		label = strings.TrimSpace(label)
		if label != "" {
			f.Label = append(f.Label, label)
		}
	}
	return f
}

// instant reads a field that holds a time, and leaves it as a wall time. One that cannot be read is passed on, for the API to refuse.
func (v *visit) instant(name string) wire.Instant {
	at, err := timeparse.Instant(v.Value(name), v.Zone)
	if err != nil {
		return wire.Instant(v.Value(name))
	}
	v.form.Set(name, strings.TrimSuffix(at.In(v.Zone).Format(wallLayout+".999"), ":00"))
	return wire.At(at)
}

type taskList struct {
	wire.List[wire.Task]
	Filter wire.Filter
	States []option
	// Narrowed says that a filter is set which the form keeps folded away.
	Narrowed bool
	// Earlier is the same list from its very beginning, if the visitor did not choose where it begins.
	Earlier string
}

func (v *visit) findTasks(f wire.Filter) (list taskList, err error) {
	list.Filter = f
	list.Narrowed = f.Schedule+f.Policy+f.Scan+f.Import != "" || f.Label != nil
	list.List, err = v.api.Tasks(v.ctx, f, v.page())
	if isClientError(err) && v.refused(err) && v.refusal.Errors != nil {
		return list, nil
	}
	return list, err
}

func listTasks(v *visit) error {
	var earlier string
	if f := v.filter(); !v.form.Has("from") && f.To == "" && f.Label == nil && f.State == nil && f.Import == "" {
		earlier = v.With("from", "1970-01-01T00:00:00Z")
		// Without this, the list would begin with the oldest task that is kept.
		v.form.Set("from", string(wire.At(v.Now.Add(-time.Hour).Truncate(time.Minute))))
	}
	list, err := v.findTasks(v.filter())
	if err != nil {
		return err
	}
	list.Earlier = earlier
	list.States = []option{{strings.Join(openStates, ","), v.T("Open")}, {strings.Join(missedStates, ","), v.T("Missed")}}
	list.States = append(list.States, v.options(wire.States())...)
	return v.show("tasks", v.T("Tasks"), list)
}

func (v *visit) options(states []wire.State) (options []option) {
	for _, state := range states {
		options = append(options, option{string(state), v.Word(state)})
	}
	return options
}

type searchResult struct {
	Text     string
	Task     *wire.Task
	Reminder *wire.Reminder
	Contact  *wire.Definition
}

// search goes straight to what it finds, if that is one thing.
func search(v *visit) error {
	found := searchResult{Text: v.Value("q")}
	var places []string
	var failure error
	exists := func(err error, place string) bool {
		if err == nil {
			places = append(places, place)
		} else if status := statusOf(err); status == 403 || status >= 500 {
			failure = err
		}
		return err == nil
	}
	if task, err := v.api.Task(v.ctx, found.Text); exists(err, v.Link("task", "id", found.Text)) {
		found.Task = &task
	}
	if reminder, err := v.api.Reminder(v.ctx, found.Text); exists(err, v.Link("reminder", "id", found.Text)) {
		found.Reminder = &reminder
	}
	for _, name := range slices.Compact([]string{found.Text, strings.ToLower(found.Text)}) {
		if contact, err := v.api.Definition(v.ctx, wire.KindContact, name); exists(err, v.Definition(wire.KindContact, name)) {
			found.Contact = &contact
			break
		}
	}
	labelled, err := v.api.Tasks(v.ctx, wire.Filter{Label: []string{found.Text}}, wire.Page{Limit: 1})
	if places == nil && len(labelled.Items) > 0 {
		exists(err, v.Link("tasks", "label", found.Text))
	}
	switch {
	case failure != nil:
		return failure
	case len(places) == 1:
		return v.redirect(places[0])
	}
	return v.show("search", v.T("Search"), found)
}
