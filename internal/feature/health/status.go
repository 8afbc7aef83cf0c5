// Package health says how things stand: the status, the faults that a watchdog asks for, and the launch checklist.
package health

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/core/sealing"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/alert"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Monitor reads the store, so every node gives the same answers. The exception is the targets that a node cannot use itself.
type Monitor struct {
	DB      *store.DB
	Targets *target.Directory
	Alerts  *alert.Service
	Vault   secret.Vault
	Sealing *sealing.Service
}

// Status describes the nodes, and a namespace's targets, alerts and warnings, in the words of the request's reader.
func (m Monitor) Status(ctx context.Context, namespace string) (wire.Status, error) {
	var status wire.Status
	err := m.DB.Read(ctx, func(tx *store.Tx) error {
		all, err := m.Targets.Current(tx)
		if err != nil {
			return err
		}
		targets := all.In(namespace)
		status.Now = wire.UnixMilli(tx.Now())
		status.Nodes, err = cluster.Status(tx)
		if err != nil {
			return err
		}
		status.Alerts, err = m.Alerts.Firing(tx, namespace)
		if err != nil {
			return err
		}
		status.Targets, err = targetStatus(tx, targets)
		if err != nil {
			return err
		}
		status.Warnings, err = m.storedWarnings(tx, namespace)
		if err != nil {
			return err
		}
		status.Warnings = append(status.Warnings, unusableWarnings(i18n.Reader(ctx), status.Targets, targets)...)
		return nil
	})
	return status, err
}

// storedWarnings are those about schedules, calendars, alerts without a route, and lost secrets.
func (m Monitor) storedWarnings(tx *store.Tx, namespace string) ([]wire.Warning, error) {
	language := i18n.Reader(tx.Context())
	warnings, err := schedule.Warnings(tx, namespace)
	if err != nil {
		return nil, err
	}
	routings, err := m.Alerts.Routings(tx, namespace)
	if err != nil {
		return nil, err
	}
	if message := unroutedWarning(language, routings); message != "" {
		warnings = append(warnings, wire.Warning{Kind: wire.KindAlert, Name: alert.DefaultName, Message: message})
	}
	lost, err := catalog.LostSecrets(tx, namespace)
	if err != nil {
		return nil, err
	}
	for _, s := range lost {
		message := language.Say("%s; bring that key back, or enter the secret again", lostSecretFault(s))
		warnings = append(warnings, wire.Warning{Kind: s.Kind, Name: s.Name, Message: message})
	}
	return warnings, nil
}

// unroutedWarning is empty if every alert has a route.
func unroutedWarning(language i18n.Language, routings []alert.Routing) string {
	unrouted := unroutedOf(routings)
	switch len(unrouted) {
	case 0:
		return ""
	case len(routings):
		return language.Say("nobody is being told of any alert, for want of a route; define a channel, then: duly alert route TARGET")
	}
	return language.Say("nobody is being told of %s, for want of a route; define a channel, then: duly alert route TARGET",
		strings.Join(unrouted, ", "))
}

// unusableWarnings are about the targets that have a backlog which this node cannot send. A lost secret has a warning of its own.
func unusableWarnings(language i18n.Language, statuses []wire.TargetStatus, targets map[string]*target.Target) []wire.Warning {
	var warnings []wire.Warning
	for _, status := range statuses {
		cause := targets[status.Name].Unusable
		if cause == nil || errors.Is(cause, catalog.ErrLostSecret) || status.Backlog == 0 {
			continue
		}
		message := language.Say("its tasks wait for another node, since the one that you asked cannot send them: %s", cause)
		warnings = append(warnings, wire.Warning{Kind: wire.KindTarget, Name: status.Name, Message: message})
	}
	return warnings
}

func unroutedOf(routings []alert.Routing) (names []string) {
	for _, r := range routings {
		if r.Types == nil {
			names = append(names, r.Name)
		}
	}
	return names
}

// targetStatus describes the targets that are not deleted, by name.
func targetStatus(tx *store.Tx, byName map[string]*target.Target) ([]wire.TargetStatus, error) {
	var targets []*target.Target
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if t := byName[name]; !t.Deleted {
			targets = append(targets, t)
		}
	}
	statuses := make([]wire.TargetStatus, len(targets))
	ids := make([]int64, len(targets))
	for i, t := range targets {
		ids[i] = t.ID
		statuses[i].Name = t.Name
		statuses[i].Pause = t.Pause
		dispatch.State(tx, t, &statuses[i].State) // the flush fills it in
	}
	backlogs, err := task.Backlogs(tx, ids)
	if err != nil {
		return nil, err
	}
	if err := tx.Flush(); err != nil {
		return nil, err
	}
	for i, t := range targets {
		backlog, has := backlogs[t.ID]
		if !has {
			continue
		}
		if err := addBacklog(tx, t, backlog, &statuses[i]); err != nil {
			return nil, err
		}
	}
	return statuses, nil
}

// addBacklog also counts the tasks that only wait for the rate, or are under way. The alerts do not count those as overdue.
func addBacklog(tx *store.Tx, t *target.Target, backlog task.Backlog, status *wire.TargetStatus) error {
	status.Backlog = backlog.Tasks
	status.OldestDueAt = wire.UnixMilli(backlog.OldestDueAt)
	queue, err := dispatch.ReadRateQueue(tx, t, status.State, backlog.Tasks)
	if err != nil {
		return err
	}
	if queue.Tasks > 0 {
		status.WaitingForRate = queue.Tasks
		status.ThroughInMS = queue.Tasks * t.Rate.Per.Milliseconds() / int64(t.Rate.Count)
		return nil
	}
	status.UnderWay, err = task.CountUnderWay(tx, t.ID, 0)
	return err
}
