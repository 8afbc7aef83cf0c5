package console

import (
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

const (
	actionSignIn  = "sign in"
	actionSignOut = "sign out"
)

type auditRow struct {
	wire.AuditEntry
	// Deed is followed by Subject, which leads to Place.
	Deed, Subject, Place, Versions string
}

type auditLog struct {
	wire.List[auditRow]
	Kinds, ActorKinds []option
}

func (c *console) routeAudit() {
	c.handle("GET /audit", func(v *visit) error {
		query := wire.AuditQuery{Kind: v.Value("kind"), Name: v.Value("name"), Actor: v.Value("actor"), As: v.Value("as")}
		list, err := v.api.Audit(v.ctx, query, v.page())
		if err != nil {
			return err
		}
		log := auditLog{List: wire.List[auditRow]{Next: list.Next}}
		for _, kind := range append(wire.Kinds(), "Task", "User", "Token", "Namespace", "Store") {
			log.Kinds = append(log.Kinds, option{string(kind), v.Word(kind)})
		}
		log.Kinds = append(log.Kinds, option{"SignInLink", v.T("Sign-in link")})
		log.ActorKinds = []option{
			{string(wire.ActorUser), v.Word("User")}, {string(wire.ActorToken), v.Word("Token")},
			{string(wire.ActorLink), v.T("Sign-in link")},
		}
		for _, entry := range list.Items {
			log.Items = append(log.Items, v.auditRow(entry))
		}
		return v.show("audit", v.T("Audit log"), log)
	})
}

func (v *visit) auditRow(e wire.AuditEntry) auditRow {
	row := auditRow{AuditEntry: e, Deed: v.deed(e), Subject: e.Name}
	row.Actor = v.Signer(e.Actor, e.As)
	row.Detail = v.auditDetail(e)
	// English only: an action is one of the API's fixed values.
	if e.Action == audit.FailedSignIn {
		row.Actor = v.T("Someone")
	}
	var filter wire.Filter
	switch kind := wire.Kind(e.Kind); {
	case slices.Contains(wire.Kinds(), kind):
		row.Place = v.Definition(kind, e.Name)
		row.Versions = v.Definition(kind, e.Name, "versions")
		if e.Action == "delete" {
			row.Place = row.Versions
		}
	case kind == "Task" && e.Name != "":
		row.Place = v.Link("task", "id", e.Name)
	case kind == "Task" && json.Unmarshal([]byte(e.Detail), &filter) == nil:
		row.Detail = v.filterInWords(filter)
		filter.State = nil // they have left those states
		row.Subject = v.T("tasks in bulk")
		row.Place = v.Tasks(filter)
	// English only: an action is one of the API's fixed values.
	case kind == "User" && (e.Action == actionSignIn || e.Action == actionSignOut):
		row.Subject = ""
	case kind == "User" && v.May("administer"):
		row.Place = v.Link("access")
	case kind == "Namespace" && e.Action == "update":
		row.Place = v.Link("access/namespace")
	case kind == "Token" && v.May("administer"):
		row.Place = v.Link("access/tokens")
	}
	return row
}

// deeds have a place for the kind of thing that an action was done to.
var deeds = map[string]i18n.Phrase{
	"create":      "created %s",
	"update":      "changed %s",
	"delete":      "deleted %s",
	"rollback":    "rolled back %s",
	"pause":       "paused %s",
	"resume":      "resumed %s",
	"test":        "tested %s",
	"acknowledge": "acknowledged %s",
	"run":         "ran %s",
	"backfill":    "backfilled %s",
	"replay":      "replayed %s",
	"cancel":      "cancelled %s",
	"replan":      "planned anew the reminders of %s",
	"revoke":      "revoked %s",
	"release":     "settled the reminders of %s",
}

// wholeDeeds need no kind.
//
// English only: the keys are the API's fixed values.
var wholeDeeds = map[string]i18n.Phrase{
	"backup":           "backed up the store",
	actionSignIn:       "signed in",
	actionSignOut:      "signed out",
	audit.FailedSignIn: "failed to sign in as",
}

// deed says what was done, and to what kind of thing.
func (v *visit) deed(e wire.AuditEntry) string {
	if phrase, known := wholeDeeds[e.Action]; known {
		return v.T(phrase)
	}
	kind := v.noun(e.Kind)
	if e.Kind == "Task" && e.Name == "" {
		kind = ""
	}
	if phrase, known := deeds[e.Action]; known {
		return v.T(phrase, kind)
	}
	return e.Action + " " + kind
}
