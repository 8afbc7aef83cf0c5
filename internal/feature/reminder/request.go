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

// request is a caller's reminder. It has been checked, but its policy and its contacts have not been looked up.
type request struct {
	id, policy string
	dueAt      int64
	content
	// contentText is content as it is stored.
	contentText string
	// zoneless says that the caller gave no zone.
	zoneless bool
	// wall is the caller's due time if that needs a zone and has none. Until it gets one, dueAt is that time in UTC.
	wall wire.Instant
}

// toOneLine is for titles. One from a database may have line breaks, which a subject line cannot.
var toOneLine = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ", "\t", " ")

func checkRequest(given wire.NewReminder, now int64) (*request, error) {
	q := &request{
		id:       given.ID,
		policy:   given.Policy,
		zoneless: given.Zone == "",
		content: content{
			Zone:  given.Zone,
			Title: strings.TrimSpace(toOneLine.Replace(given.Title)),
			URL:   given.URL,
			Data:  strictjson.WholeCharacters(given.Data), // It ends up in messages.
		},
	}
	var r field.Reader
	r.Add(task.CheckID(given.ID))
	if given.Policy == "" {
		r.Fail("policy", "is required; name the policy whose steps it follows")
	}
	q.readDueTime(&r, given.DueAt, now)
	q.checkContent(&r)
	r.Add(q.readPeople(given))
	if err := r.Err(); err != nil {
		return nil, err
	}
	return q, q.encode()
}

func (q *request) readDueTime(r *field.Reader, given wire.Instant, now int64) {
	zone := r.Zone("zone", q.Zone)
	if given == "" {
		r.Fail("due_at", "is required; say when the thing is due")
		return
	}
	if zone == nil && !q.zoneless {
		return // The zone has been refused, and the due time cannot be judged without it.
	}
	if q.zoneless && timeparse.IsWall(given) {
		q.wall = given
		zone = time.UTC
	}
	due, err := timeparse.Due(given, zone)
	if err != nil {
		r.Check("due_at", err)
		return
	}
	q.dueAt = due.UnixMilli()
	if q.dueAt <= 0 || q.dueAt > now+timeparse.MaxDuration.Milliseconds() {
		r.Fail("due_at", "is before 1970, or more than %d years ahead; check the year", wire.MaxYearsAhead)
	}
}

func (q *request) checkContent(r *field.Reader) {
	if q.Title == "" || !plain.IsLine(q.Title, maxTitleBytes) {
		r.Fail("title", "must say what is due, in 1 to %d bytes without control characters", maxTitleBytes)
	}
	if q.URL != "" && (!plain.IsLine(q.URL, maxURLBytes) || !channel.WebURL(q.URL)) {
		r.Fail("url", "must be an http or https URL of %d bytes at most, with spaces percent-encoded", maxURLBytes)
	}
	if len(q.Data) > wire.MaxReminderDataBytes {
		r.Add(problem.FieldStatus(http.StatusRequestEntityTooLarge, "data",
			"is over the limit of %d KiB; keep it elsewhere, and give a reference to it", wire.MaxReminderDataBytes>>10))
	}
	r.Add(strictjson.CheckDepth("data", q.Data))
}

// encode brings contentText up to date with the content.
func (q *request) encode() error {
	text, err := json.Marshal(&q.content, json.Deterministic(true))
	if err != nil {
		return err
	}
	q.contentText = string(text)
	return nil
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

// checkRecipients gives each person of a list a name. It leaves out repeats, and the people who are in listed already.
func checkRecipients(r *field.Reader, list string, given []wire.Recipient, listed []recipient) (checked []recipient) {
	for i, person := range given {
		path := list + "[" + strconv.Itoa(i) + "]"
		if err := people.Check(path, person); err != nil {
			r.Add(err)
			continue
		}
		to := recipient{Name: people.Name(person), Contact: person.Contact}
		known := slices.Concat(listed, checked)
		same := slices.IndexFunc(known, func(other recipient) bool { return other.Name == to.Name })
		if same < 0 {
			checked = append(checked, to)
		} else if fingerprint(known[same]) != fingerprint(to) {
			r.Fail(path, "is another person than the %s before; give each a name of their own, "+
				"and the name that they share as display_name", problem.Quote(to.Name))
		}
	}
	return checked
}
