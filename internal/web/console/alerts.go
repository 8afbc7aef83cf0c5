package console

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/feature/alert"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/wire"
)

type alertRow struct {
	wire.Header
	alert.Spec
	Status    wire.AlertStatus
	Condition string
	// Routes are its own, or else the default's.
	Routes []string
}

type alertList struct {
	wire.List[alertRow]
	// Default has no version if there is none.
	Default   alertRow
	Targets   []string
	Languages []option
}

func (c *console) routeAlerts() {
	c.handle("GET /alerts", listAlerts)
	c.handle("POST /alerts", saveDefaultRoute)
	c.handle("GET /alerts/{name}", showAlert)
	c.handle("POST /alerts/{name}/test", testAlert)
}

// defaultAlert is empty if the namespace has none.
func (v *visit) defaultAlert() (wire.Definition, error) {
	d, err := v.api.Definition(v.ctx, wire.KindAlert, alert.DefaultName)
	if statusOf(err) == http.StatusNotFound {
		return wire.Definition{}, nil
	}
	return d, err
}

func (v *visit) alertRow(d wire.Definition, base alert.Notification) alertRow {
	row := alertRow{Header: d.Header, Spec: fieldsOf[alert.Spec](d.Document), Status: statusIn[wire.AlertStatus](d)}
	row.Condition = alert.Voice{Language: v.Language, Zone: v.Zone}.Condition(row.Spec)
	row.Routes = alert.Notification{Via: cmp.Or(row.Via, base.Via), Fallback: cmp.Or(row.Fallback, base.Fallback)}.Routes()
	row.Runbook = cmp.Or(row.Runbook, v.Link("runbooks/"+string(row.Metric)))
	return row
}

func listAlerts(v *visit) error {
	base, err := v.defaultAlert()
	if err != nil {
		return err
	}
	list, err := v.api.Definitions(v.ctx, wire.KindAlert, v.page())
	if err != nil {
		return err
	}
	p := alertList{Default: v.alertRow(base, alert.Notification{}), Languages: languageChoices}
	p.Next = list.Next
	for _, d := range list.Items {
		if row := v.alertRow(d, p.Default.Notification); row.Metric != "" {
			p.Items = append(p.Items, row)
		}
	}
	if v.MayChange(wire.KindAlert) {
		p.Targets = v.names(wire.KindTarget)
	}
	if v.refusal != nil && v.refusal.Status == http.StatusPreconditionFailed { // the page now shows the other change
		v.form.Del("version")
	}
	v.suggest("version", strconv.FormatInt(base.Version, 10))
	for name, value := range routeFields(&p.Default.Notification) {
		v.suggest(name, *value)
	}
	return v.show("alerts", v.Kinds(wire.KindAlert), p)
}

func routeFields(t *alert.Notification) map[string]*string {
	return map[string]*string{"via": &t.Via, "fallback": &t.Fallback, "to": &t.To, "owner": &t.Owner, "language": &t.Language}
}

// saveDefaultRoute keeps what the form has no field for.
func saveDefaultRoute(v *visit) error {
	base, err := v.defaultAlert()
	if err != nil {
		return err
	}
	spec := fieldsOf[alert.Spec](base.Document)
	for name, value := range routeFields(&spec.Notification) {
		*value = v.Value(name)
	}
	document, err := wire.Marshal(spec)
	if err != nil {
		return err
	}
	var conditions []client.Condition
	if version := v.version(); version != 0 || base.Version != 0 {
		conditions = append(conditions, client.IfMatch(version))
	}
	_, err = v.api.SaveDefinition(v.ctx, wire.KindAlert, alert.DefaultName, document, conditions...)
	if statusOf(err) != http.StatusForbidden && v.refused(err) {
		return listAlerts(v)
	}
	return v.done(err, v.Link("alerts"), v.T("Saved. Send a test, to see that it arrives."))
}

func showAlert(v *visit) error {
	d, err := v.api.Definition(v.ctx, wire.KindAlert, v.name())
	if err != nil {
		return err
	}
	base, err := v.defaultAlert()
	if err != nil {
		return err
	}
	o, err := v.newOverview()
	if err != nil {
		return err
	}
	o.Alerts = slices.DeleteFunc(o.Alerts, func(f wire.Firing) bool { return f.Name != d.Name })
	o.addFirings(v)
	return v.show("alert", d.Name, struct {
		alertRow
		Firings  []firingRow
		Settings []setting
	}{v.alertRow(d, fieldsOf[alert.Notification](base.Document)), o.Firings, v.settingsOf(d)})
}

func testAlert(v *visit) error {
	results, err := v.api.TestAlert(v.ctx, v.name())
	var mood string
	var answers []string
	for _, result := range results.Items {
		answer := result.Via + " " + v.Word(result.Outcome)
		if result.Outcome != wire.OutcomeAccepted {
			mood = badNews
			answer += " (" + plain.Shorten(v.Localized(result.Detail), maxNoticeBytes/3) + ")"
		}
		answers = append(answers, answer)
	}
	return v.done(err, v.whence(wire.KindAlert), mood+v.T("Test message: %s", strings.Join(answers, v.T("; "))))
}
