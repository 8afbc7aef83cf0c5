package cli

import (
	stdjson "encoding/json"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/wire"
)

const maybeSentWarning = "Warning: the outcome of an earlier attempt is unknown, so the receiver may have acted on this task."

func taskColumns(z zone) []string {
	return []string{"ID", "TARGET", "STATE", z.heading("DUE"), "REASON"}
}

func taskRow(task wire.Task, z zone) []string {
	return []string{task.ID, task.Target, string(task.State), z.short(task.DueAt), task.Reason}
}

// story tells all that is known of a task: how it stands, what was tried, and who changed it.
func (a *app) story(task wire.Task) string {
	z := a.zone
	parts := []string{taskFacts(task, z)}
	if task.MaybeSent {
		parts = append(parts, maybeSentWarning+"\n")
	}
	if task.State == wire.Unconfirmed {
		parts = append(parts, a.advice("Ask the receiver, then settle it with: duly task resolve ID --as delivered|retry|dead\n"))
	}
	parts = append(parts, attemptsTable(task, z))
	for i, attempt := range task.Attempts {
		if attempt.Output != "" {
			parts = append(parts, linef("Output of attempt %d:", i+1)+indented(attempt.Output))
		}
	}
	if len(task.Changes) > 0 {
		var t table
		t.add("VERSION", z.heading("CHANGED"), "BY", "ACTION", "DETAIL")
		for _, c := range task.Changes {
			t.add(number(c.Version), z.precise(c.At), c.As.Label(c.By), c.Action, c.Detail)
		}
		parts = append(parts, t.flush())
	}
	return strings.Join(parts, "\n")
}

func taskFacts(task wire.Task, z zone) string {
	var t table
	t.field("ID", task.ID)
	t.field("Target", task.Target)
	t.field("State", string(task.State))
	t.field("Reason", task.Reason)
	if run := task.Run; run != nil {
		t.field("Schedule", run.Schedule)
		t.field("Planned", z.full(run.PlannedAt))
		t.field("Business date", run.BusinessDate)
		if run.Shards > 1 {
			t.field("Shard", number(run.Shard)+"/"+number(run.Shards))
		}
	}
	t.field("Due", z.full(task.DueAt))
	t.field("Next attempt", z.full(task.NextAttemptAt))
	t.field("Expires after", string(task.ExpiresAfter))
	t.field("Finished", z.full(task.FinishedAt))
	t.field("Priority", string(task.Priority))
	t.field("Labels", pairs(task.Labels))
	t.field("Delivery id", task.DeliveryID)
	t.field("Version", number(task.Version))
	t.field("Created", z.full(task.CreatedAt)+" by "+task.CreatedAs.Label(task.CreatedBy))
	t.field("Payload", excerpt(task.Payload))
	t.field("Result", excerpt(task.Result))
	return t.flush()
}

func attemptsTable(task wire.Task, z zone) string {
	if len(task.Attempts) == 0 {
		return "No attempts.\n"
	}
	var t table
	t.add("ATTEMPT", z.heading("STARTED"), "TOOK", "NODE", "OUTCOME", "DETAIL")
	for i, attempt := range task.Attempts {
		detail := attempt.Detail
		if attempt.DeliveryID != "" && attempt.DeliveryID != task.DeliveryID {
			detail = strings.TrimSpace(detail + " (delivery id " + attempt.DeliveryID + ")")
		}
		t.add(number(i+1), z.precise(attempt.StartedAt), milliseconds(attempt.DurationMS), attempt.Node, string(attempt.Outcome), detail)
	}
	return t.flush()
}

// indented shows a program's output. Only its line ends and tabs reach the terminal as they are.
func indented(output string) string {
	var text strings.Builder
	for line := range strings.Lines(output) {
		cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		for i, cell := range cells {
			cells[i] = printable(cell)
		}
		text.WriteString("  " + strings.Join(cells, "\t") + "\n")
	}
	return text.String()
}

func milliseconds(ms int64) string {
	return string(wire.DurationOf(time.Duration(ms) * time.Millisecond))
}

// excerpt shows JSON on one line, and only the start of a long value.
func excerpt(value stdjson.RawMessage) string {
	const most = 400
	text := string(value)
	if strings.ContainsAny(text, "\r\n\t") {
		compact := jsontext.Value(text)
		if err := compact.Compact(); err == nil {
			text = string(compact)
		}
	}
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "… (" + number(len(value)) + " bytes; --json shows them all)"
	}
	return text
}
