package watchdog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/manifest"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

const sendWithin = 10 * time.Second

// Routes are the ways to a person: targets that are tried in order.
type Routes struct {
	kind     target.Kind
	targets  []*target.Target
	contacts map[string]wire.Contact
	to       string
}

// NewRoutes checks the definitions of targets and contacts.
// to is an address or a contact's name, and may be left out if there is one contact.
//
// English only: its errors are the command line's.
func NewRoutes(kind target.Kind, set *manifest.Set, to string) (*Routes, error) {
	r := &Routes{kind: kind, contacts: map[string]wire.Contact{}, to: to}
	var faults problem.List
	for i, document := range set.Documents() {
		err := r.add(document)
		faults.Add(problem.Under(fmt.Sprintf("documents[%d]", i), err))
	}
	if err := faults.Err(); err != nil {
		return nil, set.Locate(err)
	}
	names := slices.Sorted(maps.Keys(r.contacts))
	switch {
	case len(r.targets) == 0:
		return nil, errors.New("--notify: the file has no Target; add one of a message type, such as email or slack, or of the type http")
	case to == "" && len(names) > 1:
		return nil, fmt.Errorf("--notify: the file has several contacts; give --to with %s", problem.Choices(names))
	case to == "" && len(names) == 1:
		r.to = names[0]
	}
	return r, nil
}

func (r *Routes) add(document []byte) error {
	var d struct {
		Kind string         `json:"kind"`
		Name string         `json:"name"`
		Rest jsontext.Value `json:",embed"`
	}
	if err := strictjson.Decode(document, &d); err != nil {
		return err
	}
	if len(d.Rest) == 0 {
		d.Rest = jsontext.Value("{}")
	}
	switch {
	case d.Kind == "" || strings.EqualFold(d.Kind, string(wire.KindTarget)):
		return r.addTarget(d.Name, d.Rest)
	case strings.EqualFold(d.Kind, string(wire.KindContact)):
		return r.addContact(cmp.Or(d.Name, "contact"), d.Rest)
	}
	return problem.Field("kind", "must be Target or Contact; the watchdog uses no other definitions")
}

func (r *Routes) addContact(name string, document []byte) error {
	checked, _, err := reminder.ContactKind{}.Check(wire.DefaultNamespace, document, nil)
	if err != nil {
		return err
	}
	var contact wire.Contact
	if err := json.Unmarshal(checked, &contact); err != nil {
		return err
	}
	r.contacts[name] = contact
	return nil
}

func (r *Routes) addTarget(name string, document []byte) error {
	var head struct {
		Type    string        `json:"type"`
		Timeout wire.Duration `json:"timeout"`
	}
	_ = json.Unmarshal(document, &head) // Check says what is wrong with it
	t, err := r.targetOfType(head.Type)
	if err != nil {
		return err
	}
	checked, _, err := r.kind.Check(wire.DefaultNamespace, document, nil)
	if err != nil {
		return err
	}
	timeout, _ := timeparse.Duration(head.Timeout) // it has been checked, and is 0 if left out
	t.Timeout = cmp.Or(timeout, t.Timeout, sendWithin)
	t.Definition = &catalog.Definition{
		Namespace: wire.DefaultNamespace,
		Key:       catalog.Key{Kind: wire.KindTarget, Name: cmp.Or(name, t.Type)},
		Document:  checked,
	}
	r.targets = append(r.targets, t)
	return nil
}

// targetOfType returns a target with its type's defaults. It refuses the types that the watchdog cannot send through.
func (r *Routes) targetOfType(typeName string) (*target.Target, error) {
	t := &target.Target{Type: typeName}
	newSettings := r.kind.Types[typeName]
	if newSettings == nil {
		return t, nil // Check refuses an unknown type, and lists the known ones
	}
	if channel, ok := newSettings().(target.Channel); ok {
		t.Vendor = new(channel.Vendor())
		t.Timeout = t.Vendor.Timeout
	}
	if typeName == target.Inbox {
		return nil, problem.Field("type",
			"an inbox is kept in the store, and the watchdog has none; use another message type, such as email or slack, or http")
	}
	if !t.CarriesMessages() {
		return nil, problem.Field("type", "%s carries no messages; use a message type, such as email or slack, or http", typeName)
	}
	return t, nil
}

// Result is what one target made of a message.
type Result struct {
	Target  string       `json:"target"`
	Outcome wire.Outcome `json:"outcome"`
	Detail  string       `json:"detail,omitempty"`
}

// Accepted reports whether the target took the message.
func (r Result) Accepted() bool { return r.Outcome == wire.OutcomeAccepted }

// Send tries the targets in order, and yields each result. The caller stops when it has had enough.
func (r *Routes) Send(ctx context.Context, id string, message wire.Message) iter.Seq[Result] {
	message.To = r.to
	message.Addresses = r.contacts[r.to].Addresses
	payload, _ := wire.Marshal(message) // cannot fail
	return func(yield func(Result) bool) {
		for _, t := range r.targets {
			outcome := r.kind.SendNow(ctx, t, id, task.DerivedPrefix+"watch:"+id, payload)
			// English only: a result goes to the terminal.
			result := Result{Target: t.Name, Outcome: outcome.Kind, Detail: outcome.Detail.String()}
			if !yield(result) {
				return
			}
		}
	}
}
