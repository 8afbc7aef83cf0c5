package server

import (
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/wire"
)

// owner stands for an admin of the default namespace.
const owner wire.Role = "owner"

// Who may call a route. These are written out, so that they do not follow a slip in package auth.
var (
	owners    = []wire.Role{owner}
	admins    = []wire.Role{owner, wire.Admin}
	operators = []wire.Role{owner, wire.Admin, wire.Operator}
	editors   = []wire.Role{owner, wire.Admin, wire.Operator, wire.Editor}
	producers = []wire.Role{owner, wire.Admin, wire.Operator, wire.Producer}
	everyone  = []wire.Role{owner, wire.Admin, wire.Operator, wire.Editor, wire.Producer, wire.Viewer}
)

// reach is what a route does for a scoped token.
type reach int

const (
	refused  reach = iota // it answers 403
	filtered              // it answers any scope, with what is in that
	byTarget              // its request is about one target
	byPolicy              // its request is about one policy
)

// routeRow is one route. In its request SIDE is ours or theirs, and # is a number that each caller has to itself.
type routeRow struct {
	pattern string
	roles   []wire.Role
	reach   reach
	// name fills in the path's variable.
	name, query, body string
	// inside is the status for a caller who may, and outside that for a request beyond their scope.
	// A route that refuses scopes may have 0, for any answer that follows authorization.
	inside, outside int
}

const (
	newTask     = `{"id": "SIDE-new#", "target": "SIDE-target", "after": "1h"}`
	newReminder = `{"id": "SIDE-new#", "policy": "SIDE-policy", "due_at": "2027-04-01T00:00:00Z", "to": ["lin"], "title": "a"}`
	rowTask     = `{"id": "SIDE-row#", "target": "SIDE-target", "after": "1h"}`
	rowReminder = `{"id": "SIDE-row#", "policy": "SIDE-policy", "due_at": "2027-04-01T00:00:00Z", "to": ["lin"], "title": "a"}`
)

// routeRows are in an order in which each finds its task or its reminder in a known state.
func routeRows() []routeRow {
	const task, reminder = "SIDE-task#", "SIDE-reminder#"
	return slices.Concat([]routeRow{
		{"POST /v1/tasks", producers, byTarget, "", "", newTask, 201, 403},
		{"POST /v1/tasks/batch", producers, byTarget, "", "", `{"tasks": [` + newTask + `]}`, 200, 403},
		{"POST /v1/tasks/batch/check", producers, byTarget, "", "", `{"tasks": [` + newTask + `]}`, 200, 200},
		{"GET /v1/tasks", everyone, filtered, "", "limit=3", "", 200, 200},
		{"GET /v1/tasks/{id}", everyone, byTarget, task, "", "", 200, 404},
		{"PUT /v1/tasks/{id}", producers, byTarget, task, "", `{"target": "SIDE-target", "after": "2h"}`, 200, 403},
		{"PATCH /v1/tasks/{id}", producers, byTarget, task, "", `{"priority": "high"}`, 200, 404},
		{"POST /v1/tasks/{id}/run", producers, byTarget, "SIDE-row#", "", "", 200, 404},
		{"POST /v1/tasks/{id}/retry", producers, byTarget, task, "", "", 409, 404},
		{"POST /v1/tasks/{id}/resend", producers, byTarget, task, "", "", 409, 404},
		{"POST /v1/tasks/{id}/complete", producers, byTarget, task, "", `{"ok": false}`, 409, 404},
		{"POST /v1/tasks/{id}/resolve", operators, byTarget, task, "", `{"as": "delivered"}`, 409, 404},
		{"POST /v1/tasks/{id}/cancel", producers, byTarget, task, "", "", 200, 404},

		{"PUT /v1/reminders/{id}", producers, byPolicy, "SIDE-new#", "", newReminder, 201, 403},
		{"POST /v1/reminders/batch", producers, byPolicy, "", "", `{"reminders": [` + newReminder + `]}`, 200, 403},
		{"POST /v1/reminders/batch/check", producers, byPolicy, "", "", `{"reminders": [` + newReminder + `]}`, 200, 200},
		{"GET /v1/reminders", everyone, filtered, "", "", "", 200, 200},
		{"GET /v1/reminders/{id}", everyone, byPolicy, reminder, "", "", 200, 404},
		{"POST /v1/reminders/{id}/read", producers, byPolicy, reminder, "", `{"contact": "lin"}`, 200, 404},
		{"POST /v1/reminders/{id}/snooze", producers, byPolicy, reminder, "", "", 200, 404},
		{"POST /v1/reminders/{id}/done", producers, byPolicy, reminder, "", "", 200, 404},
		{"POST /v1/reminders/{id}/reopen", producers, byPolicy, reminder, "", "", 200, 404},
		{"POST /v1/reminders/{id}/cancel", producers, byPolicy, reminder, "", "", 200, 404},
		{"GET /v1/policies/{name}/funnel", everyone, byPolicy, "SIDE-policy", "", "", 200, 404},
		{"POST /v1/policies/{name}/replan", editors, byPolicy, "SIDE-policy", "", "", 200, 404},
		{"POST /v1/targets/{name}/test", operators, byTarget, "SIDE-target", "", `{"to": "lin"}`, 200, 404},

		{"GET /v1/imports", everyone, filtered, "", "kind=tasks", "", 200, 200},
		{"GET /v1/imports/{name}", everyone, byTarget, "SIDE-sheet", "kind=tasks", "", 200, 404},
		{"POST /v1/imports", producers, byTarget, "", "", `{"kind": "tasks", "name": "SIDE-sheet"}`, 200, 409},
		{"POST /v1/imports/tasks/check", producers, byTarget, "", "", `{"tasks": [` + rowTask + `]}`, 200, 200},
		{"POST /v1/imports/tasks", producers, byTarget, "", "name=SIDE-sheet", `{"tasks": [` + rowTask + `]}`, 200, 422},
		{"POST /v1/imports/reminders/check", producers, byPolicy, "", "", `{"reminders": [` + rowReminder + `]}`, 200, 200},
		{"POST /v1/imports/reminders", producers, byPolicy, "", "name=SIDE-sheet", `{"reminders": [` + rowReminder + `]}`, 200, 422},
		{"POST /v1/imports/search", producers, byPolicy, "", "", `{"kind": "reminders", "import": "SIDE-sheet"}`, 200, 422},
		{
			"POST /v1/imports/gone", producers, byTarget, "", "",
			`{"kind": "tasks", "import": "SIDE-sheet", "ids": ["SIDE-row#"], "cancel": true}`, 200, 422,
		},

		{"GET /v1/ledger", everyone, byTarget, "", "target=SIDE-target", "", 200, 403},
		{"GET /v1/ledger/series", everyone, filtered, "", "group_by=target&to=2027-03-01T12:00:00Z", "", 200, 200},
		{"GET /v1/status", everyone, filtered, "", "", "", 200, 200},
		{"GET /v1/namespace", everyone, filtered, "", "", "", 200, 200},
		{"POST /v1/replays", operators, filtered, "", "", `{"state": "expired"}`, 200, 200},
		{"POST /v1/resolutions", operators, filtered, "", "", `{"state": "unconfirmed", "as": "dead"}`, 200, 200},
		{"POST /v1/cancellations", operators, filtered, "", "", `{"state": "scheduled"}`, 200, 200},
	},
		unscoped(everyone, "GET /v1/audit", "GET /v1/checklist", "GET /v1/health", "GET /metrics", "GET /v1/inbox/{contact}",
			"GET /v1/next-runs", "POST /v1/schedule-trials", "GET /v1/schedules/{name}/runs",
			"GET /v1/scans/{name}/runs", "GET /v1/scans/{name}/findings", "GET /v1/scans/{name}/explain"),
		unscoped(producers, "POST /v1/inbox/{contact}/read"),
		unscoped(editors, "POST /v1/apply", "POST /v1/policy-trials"),
		unscoped(operators, "POST /v1/alerts/{name}/acknowledge", "POST /v1/alerts/{name}/test", "POST /v1/scans/{name}/run",
			"POST /v1/schedules/{name}/run", "POST /v1/schedules/{name}/backfill",
			"POST /v1/schedules/{name}/pause", "POST /v1/schedules/{name}/resume", "POST /v1/alerts/{name}/pause",
			"POST /v1/alerts/{name}/resume"),
		unscoped(admins, "PATCH /v1/namespace", "POST /v1/scan-trials", "POST /v1/sign-in-links",
			"GET /v1/tokens", "POST /v1/tokens", "DELETE /v1/tokens/{id}",
			"GET /v1/users", "POST /v1/users", "GET /v1/users/{name}", "PATCH /v1/users/{name}", "DELETE /v1/users/{name}"),
		unscoped(owners, "GET /v1/namespaces", "POST /v1/namespaces", "GET /v1/backup", "GET /v1/keys", "GET /debug/pprof/{name}"),

		definitionRows("targets", admins, byTarget, "SIDE-target"), []routeRow{
			{"POST /v1/targets/{name}/pause", operators, byTarget, "SIDE-target", "", "", 200, 404},
			{"POST /v1/targets/{name}/resume", operators, byTarget, "SIDE-target", "", "", 200, 404},
		},
		definitionRows("policies", editors, byPolicy, "SIDE-policy"),
		definitionRows("calendars", editors, refused, ""), definitionRows("contacts", editors, refused, ""), definitionRows("parameters",
			editors, refused, ""),
		definitionRows("schedules", admins, refused, ""), definitionRows("scans", admins, refused, ""), definitionRows("sources",
			admins, refused, ""),
		definitionRows("models", admins, refused, ""), definitionRows("alerts", admins, refused, ""),
	)
}

// unscoped gives rows for routes that refuse every scope. Their requests name nothing that exists, and so change nothing.
func unscoped(roles []wire.Role, patterns ...string) (rows []routeRow) {
	for _, pattern := range patterns {
		rows = append(rows, routeRow{pattern: pattern, roles: roles, name: "nothing", body: `{"unknown": 1}`})
	}
	return rows
}

// definitionRows gives the routes that every kind has.
func definitionRows(collection string, changers []wire.Role, by reach, name string) []routeRow {
	all, one := "/v1/"+collection, "/v1/"+collection+"/{name}"
	reads := unscoped(everyone, "GET "+all, "GET "+one, "GET "+one+"/versions")
	if by != refused {
		reads = []routeRow{
			{"GET " + all, everyone, filtered, "", "", "", 200, 200},
			{"GET " + one, everyone, by, name, "", "", 200, 404},
			{"GET " + one + "/versions", everyone, by, name, "", "", 200, 404},
		}
	}
	schema := routeRow{"GET /v1/schemas/" + collection, everyone, filtered, "", "", "", 200, 200}
	return slices.Concat(reads, []routeRow{schema}, unscoped(changers, "PUT "+one, "DELETE "+one, "POST "+one+"/rollback"))
}

// request fills in a row.
func (row routeRow) request(side, number string) (line, body string) {
	line = row.pattern
	if before, rest, variable := strings.Cut(line, "{"); variable {
		_, after, _ := strings.Cut(rest, "}")
		line = before + row.name + after
	}
	fill := strings.NewReplacer("SIDE", side, "#", number)
	return fill.Replace(strings.TrimSuffix(line+"?"+row.query, "?")), fill.Replace(row.body)
}
