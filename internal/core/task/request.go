package task

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

// DerivedPrefix starts the ids that Duly derives. No caller's id may start with it.
const DerivedPrefix = "duly:"

// request is a caller's task, checked but with its target and its time not yet resolved.
type request struct {
	id         string
	targetName string
	when       when
	content
}

// when is an instant, or a delay from the request.
type when struct {
	ms       int64
	relative bool
	// parameter, if it has a name, gives ms in the transaction that makes the task.
	parameter wire.ParameterKey
	// wall, unless it is empty, is read in the namespace's zone in that transaction. Until then ms is its reading in UTC.
	wall wire.Instant
}

func (w when) resolve(now int64) int64 {
	switch {
	case !w.relative:
		return w.ms
	case w.ms == 0:
		return now
	}
	return now + 1 + w.ms // now has been rounded down, and the task must not be early
}

// checkRequest reports all the faults of a request at once.
func checkRequest(t wire.NewTask, now int64) (request, error) {
	var idErr, targetErr, timeErr, labelsErr, priorityErr, expiryErr error
	if t.ID != "" {
		idErr = CheckCallersID(t.ID)
	}
	if t.Target == "" {
		targetErr = problem.Field("target", "is required; name the target to deliver to")
	}
	payloadErr := CheckJSON("payload", t.Payload)

	r := request{id: t.ID, targetName: t.Target, content: content{Payload: t.Payload}}
	r.when, timeErr = checkTime(t, now)
	r.labels, labelsErr = encodeLabels(t.Labels)
	r.Priority, priorityErr = checkPriority(t.Priority)
	r.ExpiresAfter, expiryErr = checkExpiry(t.ExpiresAfter)
	return r, problem.Join(idErr, targetErr, timeErr, payloadErr, labelsErr, priorityErr, expiryErr)
}

// checkTime reads whichever of at, after and after_parameter a new task has.
func checkTime(t wire.NewTask, now int64) (when, error) {
	if t.AfterParameter != (wire.ParameterKey{}) {
		return checkAfterParameter(t)
	}
	needsNamespaceZone := t.Zone == "" && t.At != "" && timeparse.IsWall(t.At)
	if !needsNamespaceZone {
		return checkWhen(t.At, t.After, t.Zone, now)
	}
	w, err := checkWhen(t.At, t.After, "UTC", now)
	w.wall = t.At
	return w, err
}

// hash tells a repeat of a request from a different request with the same id.
// It covers the delay or the parameter's name as it was given, and not the due time that this leads to.
// Hashes are stored, so what goes into them must never change.
func (r *request) hash() []byte {
	text := make([]byte, 0, 64+len(r.targetName)+len(r.labels)+len(r.Payload))
	if p := r.when.parameter; p.Name != "" {
		const byParameter = 2 // no other request's text begins so
		text = binary.AppendVarint(text, byParameter)
		for _, part := range [...]string{p.Name, p.Key} {
			text = binary.AppendVarint(text, int64(len(part)))
			text = append(text, part...)
		}
	}
	if r.when.wall != "" {
		const byWallTime = 3 // no other request's text begins so
		text = binary.AppendVarint(text, byWallTime)
	}
	relative := int64(0)
	if r.when.relative {
		relative = 1
	}
	for _, number := range [...]int64{relative, r.when.ms, r.Priority, r.ExpiresAfter, int64(len(r.targetName)), int64(len(r.labels))} {
		text = binary.AppendVarint(text, number)
	}
	text = append(text, r.targetName...)
	text = append(text, r.labels...)
	text = append(text, r.Payload...)
	sum := sha256.Sum256(text)
	return sum[:16]
}

// CheckID checks the length and the characters of the id of a task or a reminder.
func CheckID(id string) error {
	if id == "" || !plain.IsLine(id, wire.MaxIDBytes) {
		return problem.Field("id", "must be 1 to %d bytes of UTF-8 text without control characters", wire.MaxIDBytes)
	}
	return nil
}

// CheckCallersID is CheckID for an id that a caller chooses.
func CheckCallersID(id string) error {
	if strings.HasPrefix(id, DerivedPrefix) {
		return problem.Field("id", "may not begin with %q, which marks the ids that Duly derives; choose another", DerivedPrefix)
	}
	return CheckID(id)
}

func checkZone(name string) (*time.Location, error) {
	if name == "" {
		return nil, nil
	}
	zone, err := timeparse.Zone(name)
	if err != nil {
		return nil, problem.Field("zone", "%s", err)
	}
	return zone, nil
}

func checkWhen(at wire.Instant, after wire.Duration, zoneName string, now int64) (when, error) {
	zone, err := checkZone(zoneName)
	switch {
	case err != nil:
		return when{}, err
	case at == "" && after == "":
		return when{}, problem.Field("at", `is required unless there is after; for a task that is due at once, give "after": "0s"`)
	case at != "" && after != "":
		return when{}, problem.Field("after", "cannot stand beside at; give one of the two")
	case after != "":
		delay, err := timeparse.Duration(after)
		if err != nil {
			return when{}, problem.Field("after", "%s", err)
		}
		return when{ms: delay.Milliseconds(), relative: true}, nil
	}
	due, err := timeparse.Due(at, zone)
	if err != nil {
		return when{}, problem.Field("at", "%s", err)
	}
	if due.IsZero() {
		return when{}, problem.Field("at", "is the zero time, as a variable that was never set gives; give the real one")
	}
	if due.UnixMilli() > now+timeparse.MaxDuration.Milliseconds() {
		return when{}, problem.Field("at", "is more than %d years ahead; check the year", wire.MaxYearsAhead)
	}
	return when{ms: due.UnixMilli()}, nil
}

// CheckJSON checks the size and the depth of a payload or a result.
func CheckJSON(field string, value []byte) error {
	if len(value) > wire.MaxPayloadBytes {
		return problem.FieldStatus(http.StatusRequestEntityTooLarge, field,
			"is %d bytes, over the limit of %d KiB; keep the data elsewhere, and send a reference to it",
			len(value), wire.MaxPayloadBytes>>10)
	}
	return strictjson.CheckDepth(field, value)
}

// labelsFormat must never change, since encoded labels are stored, compared and hashed.
var labelsFormat = json.JoinOptions(json.Deterministic(true), jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))

func encodeLabels(labels map[string]string) (string, error) {
	if len(labels) == 0 {
		return "", nil
	}
	if len(labels) > wire.MaxLabels {
		return "", problem.Field("labels", "has %d entries, over the limit of %d; move the rest into the payload",
			len(labels), wire.MaxLabels)
	}
	for key, value := range labels {
		if key == "" || strings.Contains(key, ":") || !plain.IsLine(key, wire.MaxLabelKeyBytes) {
			return "", problem.Field("labels", "the key %s must be 1 to %d bytes, without a colon or control characters",
				problem.Quote(key), wire.MaxLabelKeyBytes)
		}
		if !plain.IsLine(value, wire.MaxLabelValueBytes) {
			return "", problem.Field("labels."+key, "must be %d bytes at most, without control characters", wire.MaxLabelValueBytes)
		}
	}
	text, err := json.Marshal(labels, labelsFormat)
	return string(text), err
}

func checkPriority(priority wire.Priority) (int64, error) {
	index := slices.Index(priorities[:], cmp.Or(priority, wire.Normal))
	if index < 0 {
		return 0, problem.Field("priority", "must be %s", problem.Choices(priorities[:]))
	}
	return int64(index), nil
}

func checkExpiry(text wire.Duration) (int64, error) {
	if text == "" {
		return 0, nil
	}
	expiry, err := timeparse.Duration(text)
	if err != nil {
		return 0, problem.Field("expires_after", "%s", err)
	}
	if expiry == 0 {
		return 0, problem.Field("expires_after", "is zero, so the task could never be sent; give a longer time, or leave it out")
	}
	return expiry.Milliseconds(), nil
}
