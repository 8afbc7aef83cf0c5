package health

import (
	"context"

	"github.com/duly-scheduler/duly/internal/feature/alert"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// maxShortfalls is how many of a check's shortfalls are listed.
const maxShortfalls = 100

// examination is one pass through the checklist.
type examination struct {
	Monitor
	tx        *store.Tx
	namespace string
	language  i18n.Language
	routings  []alert.Routing
}

// check is one item of the checklist.
type check struct {
	name          string
	title, remedy i18n.Phrase
	// find returns where the title does not hold, in the examination's language.
	find func(*examination) ([]string, error)
}

var checks = []check{
	{
		name:   "alerts",
		title:  "The standard alerts are on",
		remedy: "Turn one on again with: duly alert resume NAME; or if it was deleted: duly rollback alert NAME",
		find:   (*examination).alertsOff,
	},
	{
		name:   "routes",
		title:  "Every alert has a route",
		remedy: "Define a channel, then: duly alert route TARGET; and try it with: duly alert test",
		find:   (*examination).alertsUnrouted,
	},
	{
		name:  "second-routes",
		title: "Every routed alert has two routes, not both inboxes",
		remedy: "Add one by another vendor with: duly alert route TARGET --fallback OTHER; " +
			"to an alert with a via of its own, add fallback: OTHER",
		find: (*examination).alertsWithOneRoute,
	},
	{
		name:   "addresses",
		title:  "Every route has an address to send to",
		remedy: "Name an address, or a contact who has one, with: duly alert route TARGET --to WHO; and try it with: duly alert test",
		find:   (*examination).routesUnaddressed,
	},
	{
		name:   "watchdog",
		title:  "Something outside is watching",
		remedy: "On another host, run: duly watch --url URL --notify FILE; or start the server with --ping-url",
		find:   (*examination).unwatched,
	},
	{
		name:   "links",
		title:  "Links in messages lead to this server",
		remedy: "Start each node with --public-url, giving the address that people's browsers reach",
		find:   (*examination).linksLocal,
	},
	{
		name:   "secrets",
		title:  "Every secret can be read",
		remedy: "Give each node the same secrets; ask each in turn with: duly doctor --url URL",
		find:   (*examination).secretsUnresolved,
	},
	{
		name:   "keys",
		title:  "Every secret can be decrypted",
		remedy: "Give each node that key in DULY_ENCRYPTION_KEY, after its present one; or enter each secret again",
		find:   (*examination).secretsLost,
	},
	{
		name:   "encryption",
		title:  "Stored secrets are encrypted",
		remedy: "Give every node the same DULY_ENCRYPTION_KEY, from: duly key new; and follow it with: duly key status",
		find:   (*examination).secretsPlain,
	},
	{
		name:   "signatures",
		title:  "Every http target is signed",
		remedy: "Give the target secret: ${secret.NAME}, and have its receiver verify the signature",
		find:   (*examination).targetsUnsigned,
	},
	{
		name:   "fallbacks",
		title:  "Every policy has a fallback",
		remedy: "Give the policy fallback: {via: TARGET, unread_for: 30m}",
		find:   lacking(wire.KindPolicy, "fallback"),
	},
	{
		name:   "deadlines",
		title:  "Every schedule has a deadline",
		remedy: "Give the schedule a deadline, such as deadline: 30m; without one a run that hangs is never overdue",
		find:   lacking(wire.KindSchedule, "deadline"),
	},
	{
		name:   "previews",
		title:  "Nothing is left in preview",
		remedy: "Remove preview: true; until then it sends nothing, and no alert says so",
		find:   (*examination).previewsLeft,
	},
	{
		name:   "clocks",
		title:  "The nodes' clocks agree with the database's",
		remedy: "Run NTP on each node, and on the database's host",
		find:   (*examination).clocksSkewed,
	},
}

// Checklist goes through the launch checklist, in the words of the request's reader.
func (m Monitor) Checklist(ctx context.Context, namespace string) (wire.Checklist, error) {
	var checklist wire.Checklist
	err := m.DB.Read(ctx, func(tx *store.Tx) error {
		routings, err := m.Alerts.Routings(tx, namespace)
		if err != nil {
			return err
		}
		e := &examination{Monitor: m, tx: tx, namespace: namespace, language: i18n.Reader(ctx), routings: routings}
		checklist = wire.Checklist{Node: m.Alerts.Node}
		for _, item := range checks {
			result, err := e.run(item)
			if err != nil {
				return err
			}
			checklist.Checks = append(checklist.Checks, result)
		}
		return nil
	})
	return checklist, err
}

func (e *examination) run(item check) (wire.Check, error) {
	found, err := item.find(e)
	if err != nil {
		return wire.Check{}, err
	}
	result := wire.Check{Name: item.name, Title: e.language.Say(item.title), Shortfalls: []string{}}
	if len(found) == 0 {
		return result, nil
	}
	result.Shortfalls = found[:min(len(found), maxShortfalls)]
	result.More = len(found) - len(result.Shortfalls)
	result.Remedy = e.language.Say(item.remedy)
	return result, nil
}
