package reminder

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

const (
	maxTitleBytes = 1 << 10
	maxURLBytes   = 2 << 10
)

// request is a caller's reminder, checked but with its policy and its contacts not yet looked up.
type request struct {
	id, policy string
	dueAt      int64
	content
	contentText string
	// zoneless says that the caller gave no zone. wall is their due time if that needs one; until it has one, dueAt is its reading in UTC.
	zoneless bool
	wall     wire.Instant
}

func checkRequest(given wire.NewReminder, now int64) (*request, error) {
	var r field.Reader
	// A title from a database may have line breaks, which a subject cannot.
	title := strings.TrimSpace(strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ", "\t", " ").Replace(given.Title))
	data := strictjson.WholeCharacters(given.Data) // it ends up in messages
	q := &request{id: given.ID, policy: given.Policy, content: content{Zone: given.Zone, Title: title, URL: given.URL, Data: data}}
	r.Add(task.CheckID(given.ID))
	if given.Policy == "" {
		r.Fail("policy", "is required; name the policy whose steps it follows")
	}
	zone := r.Zone("zone", given.Zone)
	q.zoneless = given.Zone == ""
	if q.zoneless && timeparse.IsWall(given.DueAt) {
		q.wall, zone = given.DueAt, time.UTC
	}
	switch due, err := timeparse.Due(given.DueAt, zone); {
	case given.DueAt == "":
		r.Fail("due_at", "is required; say when the thing is due")
	case zone == nil && given.Zone != "":
	case err != nil:
		r.Check("due_at", err)
	case due.UnixMilli() <= 0 || due.UnixMilli() > now+timeparse.MaxDuration.Milliseconds():
		r.Fail("due_at", "is before 1970, or more than %d years ahead; check the year", wire.MaxYearsAhead)
	default:
		q.dueAt = due.UnixMilli()
	}
	if title == "" || !plain.IsLine(title, maxTitleBytes) {
		r.Fail("title", "must say what is due, in 1 to %d bytes without control characters", maxTitleBytes)
	}
	if q.URL != "" && (!plain.IsLine(q.URL, maxURLBytes) || !channel.WebURL(q.URL)) {
		r.Fail("url", "must be an http or https URL of %d bytes at most, with spaces percent-encoded", maxURLBytes)
	}
	if len(q.Data) > wire.MaxReminderDataBytes {
		r.Add(problem.FieldStatus(http.StatusRequestEntityTooLarge, "data", "is over the limit of %d KiB; keep it elsewhere, and give a reference to it", wire.MaxReminderDataBytes>>10))
	}
	r.Add(strictjson.CheckDepth("data", q.Data))
	r.Add(q.readPeople(given))
	if err := r.Err(); err != nil {
		return nil, err
	}
	return q, q.encode()
}

func (q *request) encode() error {
	text, err := json.Marshal(&q.content, json.Deterministic(true))
	q.contentText = string(text)
	return err
}

func (c *content) readPeople(given wire.NewReminder) error {
	to, toErr := people.Split("to", given.To)
	escalateTo, escalateErr := people.Split("escalate_to", given.EscalateTo)
	if err := problem.Join(toErr, escalateErr); err != nil {
		return err
	}
	if len(to) == 0 {
		return problem.Field("to",
			`is required; list the contacts to remind, each a name or an object such as {"addresses": {"email": "lin@example.com"}}`)
	}
	return c.setPeople(to, escalateTo)
}

func (c *content) setPeople(to, escalateTo []wire.Recipient) error {
	var r field.Reader
	c.To = checkRecipients(&r, "to", to, nil)
	c.EscalateTo = checkRecipients(&r, "escalate_to", escalateTo, c.To)
	return r.Err()
}

// checkRecipients names each, and leaves out those who are listed already.
func checkRecipients(r *field.Reader, list string, given []wire.Recipient, listed []recipient) (checked []recipient) {
	for i, person := range given {
		place := list + "[" + strconv.Itoa(i) + "]"
		if err := people.Check(place, person); err != nil {
			r.Add(err)
			continue
		}
		to := recipient{Name: people.Name(person), Contact: person.Contact}
		known := slices.Concat(listed, checked)
		same := slices.IndexFunc(known, func(other recipient) bool { return other.Name == to.Name })
		if same < 0 {
			checked = append(checked, to)
		} else if fingerprint(known[same]) != fingerprint(to) {
			r.Fail(place, "is another person than the %s before; give each a name of their own, and the name that they share as display_name",
				problem.Quote(to.Name))
		}
	}
	return checked
}
