package scan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/connector/target/email"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const toOwners = `"action": {"reminder": {"policy": "p", "due_at": "2027-03-05T00:00:00Z",
	"to": "{{ item.owner }}", "title": "{{ item.title }}"}}`

// expectAddressed compares the messages sent since the last call, each as its recipient, language, addresses and body.
func (w *world) expectAddressed(want ...string) {
	w.T.Helper()
	var got []string
	w.edit(func() {
		for _, d := range w.sent {
			var m wire.Message
			w.Must(json.Unmarshal(d.Payload, &m))
			got = append(got, fmt.Sprintf("%s %s %v %s", m.To, m.Language, m.Addresses, strings.ReplaceAll(m.Body, "\n", " ")))
		}
		w.sent = nil
	})
	if slices.Sort(got); !slices.Equal(got, want) {
		w.T.Fatalf("sent %q, want %q", got, want)
	}
}

func (w *world) expectOwners(id, want string) {
	w.T.Helper()
	r, err := w.scans.Reminders.Get(w.T.Context(), "default", id)
	w.Must(err)
	if got, _ := wire.Marshal(r.To); string(got) != want {
		w.T.Fatalf("%s is for %s, want %s", id, got, want)
	}
}

func (w *world) deleteContact(name string, wanted wire.ContactDeletion) error {
	release := func(tx *store.Tx) error {
		_, err := w.scans.Reminders.RemoveContact(tx, w.Caller.Actor, name, wanted)
		return err
	}
	return w.Catalog.DeleteAfter(w.T.Context(), w.Caller.Actor, catalog.Key{Kind: wire.KindContact, Name: name}, 0, release)
}

func TestADigestReachesPeopleInPlace(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Must(w.try(wire.KindContact, "张伟", ``))
		w.scan(`"action": {"digest": {"via": "t", "line": "{{ key }}", "to": [
			{"name": "{{ item.name }}", "language": "{{ item.language }}", "addresses": {"email": "{{ item.email }}"}}, "{{ item.cc }}"]}}`)
		w.put("a", row{"name": "张伟", "language": "zh", "email": "a@example.com", "cc": "张 伟、auth0|7"})
		w.put("b", row{"name": "张伟", "language": "en", "email": "b@example.com", "cc": "ops@example.com"})
		w.put("c", row{"name": "张伟", "language": "zh", "email": "a@example.com", "cc": nil})
		w.put("d", row{"name": nil, "language": nil, "email": nil, "cc": nil})
		w.run("complete 4 4 3 0 1 0")
		w.edit(func() {
			for i, d := range w.sent { // the failed row makes each digest say that the run was partial
				var m wire.Message
				w.Must(json.Unmarshal(d.Payload, &m))
				_, m.Body, _ = strings.Cut(m.Body, "\n\n")
				w.sent[i].Payload, _ = wire.Marshal(m)
			}
		})
		w.expectAddressed("auth0|7 en map[] - a", "ops@example.com en map[email:ops@example.com] - b",
			"张伟 en map[] - a", "张伟 en map[email:b@example.com] - b", "张伟 zh map[email:a@example.com] - a - c")
	})
}

func TestReadersAreWrittenLikeAnyoneElse(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Must(w.try(wire.KindContact, "Li Na", ``))
		w.scan(`"readers": "item.readers", "action": {"digest": {"via": "t", "line": "{{ key }}",
			"to": "lina, 张伟 <a@example.com>, 张伟 <b@example.com>"}}`)
		w.put("a", row{"readers": "LI NA; a@example.com"})
		w.put("b", row{"readers": []any{row{"name": "张伟", "addresses": row{"email": "b@example.com"}}}})
		w.run("complete 2 2 2 0 0 0")
		w.expectAddressed("Li Na en map[] - a", "张伟 en map[email:a@example.com] - a", "张伟 en map[email:b@example.com] - b")
	})
}

func TestAReminderTakesAnyOwner(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Must(w.try(wire.KindContact, "lin", ``))
		w.Must(w.try(wire.KindPolicy, "p", `"via": "t", "steps": [{"before": "1h"}]`))
		w.scan(`"readers": "item.owner", ` + toOwners)
		w.put("a", row{"title": "a", "owner": "Wu Li <wu@example.com>、LIN"})
		w.put("b", row{"title": "b", "owner": 13800138000})
		w.run("complete 2 2 2 0 0 0")
		w.expectOwners("s:a", `[{"name":"Wu Li","addresses":{"email":"wu@example.com"}},"lin"]`)
		w.expectOwners("s:b", `[{"name":"13800138000","addresses":{"phone":"13800138000"}}]`)
		w.run("complete 2 2 0 2 0 0")
		w.clock.Step(95*time.Hour + time.Minute)
		w.settle()
		w.edit(func() {
			if len(w.sent) != 3 {
				w.T.Errorf("%d of the 3 owners were told", len(w.sent))
			}
		})
	})
}

func TestReadersThatAreAddedLaterHoldAtSendTime(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Must(w.try(wire.KindContact, "lin", ``))
		w.Must(w.try(wire.KindPolicy, "p", `"via": "t", "steps": [{"before": "1h"}]`))
		w.scan(toOwners)
		w.put("a", row{"title": "a", "owner": "lin", "readers": "lin"})
		w.run("complete 1 1 1 0 0 0")
		w.scan(`"readers": "item.readers", ` + toOwners)
		w.run("complete 1 1 0 1 0 0")
		w.put("a", row{"title": "a", "owner": "lin", "readers": "wu"})
		w.clock.Step(95*time.Hour + time.Minute)
		w.settle()
		w.expectSent()
	})
}

// An item's mark is a hash of this text, so what release 1.0.0 accepted must be rendered as it was then.
func TestOwnersAreRenderedAsTheyWere(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Must(w.try(wire.KindContact, "lin", ``))
		w.Must(w.try(wire.KindContact, "13900000000", ``))
		w.Must(w.try(wire.KindPolicy, "p", `"via": "t", "steps": [{"before": "1h"}]`))
		w.scan(`"preview": true, ` + toOwners)
		w.put("a", row{"title": "a", "owner": []any{
			"lin", "lin", "", nil, 13900000000, row{"addresses": row{"email": "wu@example.com"}}, []any{row{"Name": "x", "avatar": 1}},
		}})
		w.run("complete 1 1 1 0 0 0")
		const want = `"to":["lin","lin","13900000000",{"addresses":{"email":"wu@example.com"}},{"name":"x"}]`
		if action := string(w.findings(wire.FindingQuery{})[0].Action); !strings.Contains(action, want) {
			t.Fatal(action)
		}
	})
}

func TestAHandoverHoldsAgainstTheRow(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Must(w.try(wire.KindContact, "lin", ``))
		w.Must(w.try(wire.KindContact, "wu", ``))
		w.Must(w.try(wire.KindPolicy, "p", `"via": "t", "steps": [{"before": "1h"}]`))
		w.scan(toOwners)
		w.put("a", row{"title": "a", "owner": "lin"})
		w.put("b", row{"title": "b", "owner": "LIN"})
		w.run("complete 2 2 2 0 0 0")
		w.Must(w.deleteContact("lin", wire.ContactDeletion{HandTo: "wu"}))
		w.run("complete 2 2 0 2 0 0")
		w.put("a", row{"title": "renamed", "owner": "lin"})
		w.put("c", row{"title": "c", "owner": "lin"})
		w.run("complete 3 3 0 1 1 0, updated 1")
		w.expectOwners("s:a", `["wu"]`)
		w.expectOwners("s:b", `["wu"]`)
	})
}

func TestPeopleWhoCanNeverBeToldAreRefused(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Kind.Types["email"] = func() target.Settings { return new(email.Settings) }
		w.Must(w.try(wire.KindTarget, "mail", `"type": "email", "host": "127.0.0.1", "from": "duly@example.com", "preview": true`))
		w.Must(w.try(wire.KindContact, "lin", ``))
		w.Must(w.try(wire.KindPolicy, "p", `"via": "t", "steps": [{"before": "1h"}]`))
		const (
			digest   = `"digest": {"via": "mail", "line": "x", "to": %s}`
			reminder = `"reminder": {"policy": "p", "due_at": "{{ item.at }}", "title": "x", "to": %s}`
		)
		for action, want := range map[string]string{
			fmt.Sprintf(digest, `{"email": "{{ item.email }}"}`):                "action.digest.to.email: is not a known field",
			fmt.Sprintf(digest, `["lin", {"name": "x", "language": "xx"}]`):     "action.digest.to[1].language: must be",
			fmt.Sprintf(digest, `{"zone": "{{ item.zone }}"}`):                  "action.digest.to: needs a name",
			fmt.Sprintf(digest, `{"addresses": {"phone": "{{ item.phone }}"}}`): "has no email address",
			fmt.Sprintf(digest, `true`):                                         "must be a contact's name",
			fmt.Sprintf(digest, `[]`):                                           "names nobody",
			`"digest": {"via": "mail", "line": "x"}`:                            "action.digest.to: is required",
			fmt.Sprintf(reminder, `["{{ item.owner }}", "Lin, nobody"]`):        `there is no Contact "nobody"`,
		} {
			err := w.try(wire.KindScan, "s", `"source": "db", "key": "id", "action": {`+action+`}`)
			if tasktest.Status(err) != 422 || !strings.Contains(err.Error(), want) {
				t.Errorf("%s gives %v, want %q", action, err, want)
			}
		}
		w.scan(`"action": {` + fmt.Sprintf(digest, `[{"addresses": "{{ item.addresses }}"}, "LIN"]`) + `}`)
		err := w.deleteContact("lin", wire.ContactDeletion{})
		if tasktest.Status(err) != 409 || !strings.Contains(err.Error(), `Scan "s"`) {
			t.Errorf("got %v", err)
		}
	})
}
