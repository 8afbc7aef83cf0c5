package alert

import (
	"net/url"
	"strings"

	"github.com/duly-scheduler/duly/wire"
)

// page is the console's page for what a firing is about.
func page(f wire.Firing) (path string, query url.Values) {
	if f.Tasks != nil && f.Metric != wire.MetricRunOverdue {
		query = url.Values{}
		query.Set(strings.ToLower(f.Subject.Kind), f.Subject.Name)
		query.Set("state", strings.Join(f.Tasks.State, ","))
		if f.Tasks.From != "" {
			query.Set("from", string(f.Tasks.From))
		}
		if f.Tasks.To != "" {
			query.Set("to", string(f.Tasks.To))
		}
		return "/tasks", query
	}
	kind := wire.Kind(f.Subject.Kind)
	if kind == wire.KindSchedule || kind == wire.KindScan {
		return "/" + kind.Collection() + "/" + url.PathEscape(f.Subject.Name), nil
	}
	return "/", nil
}

// link is the public address of one of the console's pages.
func (s *Service) link(namespace, path string, query url.Values) string {
	if namespace != wire.DefaultNamespace {
		if query == nil {
			query = url.Values{}
		}
		query.Set("namespace", namespace)
	}
	address := strings.TrimSuffix(s.PublicURL, "/") + path
	if len(query) == 0 {
		return address
	}
	return address + "?" + query.Encode()
}

// nextStep is the command that puts a firing right, or else the one that shows more. Names are not quoted.
//
// English only: these are commands.
func nextStep(f wire.Firing) string {
	switch {
	case f.TargetState == wire.TargetPaused:
		return "target resume " + f.Subject.Name
	case f.Dead+f.Expired > 0 && f.Overdue == 0:
		return "replay " + filterFlags(f)
	case f.Metric == wire.MetricRunOverdue:
		return "schedule runs " + f.Subject.Name
	case f.Tasks != nil:
		return "task list " + filterFlags(f) + " --state " + strings.Join(f.Tasks.State, ",")
	case f.Metric == wire.MetricScanStale && f.Value == 0:
		return "scan findings " + f.Subject.Name + " --decision failed"
	case f.Metric == wire.MetricScanStale:
		return "scan runs " + f.Subject.Name
	case f.Metric == wire.MetricCalendarEnding:
		return "schema calendar"
	case f.Metric == wire.MetricInboxUnread:
		return "get policies"
	case f.Metric == wire.MetricSecretLost:
		return "doctor"
	case f.Metric == wire.MetricStoreDown:
		return ""
	}
	return "status"
}

// filterFlags pick the tasks of a firing's subject and window on the command line.
func filterFlags(f wire.Firing) string {
	flags := "--" + strings.ToLower(f.Subject.Kind) + " " + f.Subject.Name
	if f.Tasks != nil && f.Tasks.From != "" {
		flags += " --from " + string(f.Tasks.From)
	}
	if f.Tasks != nil && f.Tasks.To != "" {
		flags += " --to " + string(f.Tasks.To)
	}
	return flags
}

// command makes a whole command line of some arguments. It is empty if they are.
func command(namespace, arguments string) string {
	switch {
	case arguments == "":
		return ""
	case namespace == wire.DefaultNamespace:
		return "duly " + arguments
	}
	return "duly " + arguments + " --namespace " + namespace
}
