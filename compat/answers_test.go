package compat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

// answers are what the API said, by namespace and then by path.
type answers map[string]map[string]json.RawMessage

// askEverything leaves out only what a new node changes by starting: the nodes, their alerts, and the scan's run that it takes over.
func (n node) askEverything() answers {
	all := answers{}
	for _, namespace := range list[wire.Namespace](n, "/v1/namespaces") {
		there := n.in(namespace.Name)
		all[namespace.Name] = map[string]json.RawMessage{}
		for _, path := range slices.Concat(there.pathsOfDefinitions(), there.pathsOfWork()) {
			all[namespace.Name][path] = there.call("GET "+path, "")
		}
	}
	for _, path := range []string{"/v1/namespaces", "/v1/tasks?label=shop:北京", "/v1/contacts/former?version=1", "/v1/scans/customers/explain?key=007"} {
		all[wire.DefaultNamespace][path] = n.call("GET "+path, "")
	}
	return all
}

func (n node) pathsOfDefinitions() (paths []string) {
	views := map[wire.Kind][]string{
		wire.KindSchedule: {"/runs"}, wire.KindPolicy: {"/funnel"}, wire.KindScan: {"/findings"},
	}
	for _, kind := range wire.Kinds() {
		for _, d := range list[wire.Header](n, "/v1/"+kind.Collection()) {
			path := "/v1/" + kind.Collection() + "/" + d.Name
			for _, view := range append(views[kind], "/versions") {
				paths = append(paths, path+view)
			}
			if slices.Contains([]wire.Kind{wire.KindTarget, wire.KindSchedule, wire.KindPolicy, wire.KindScan}, kind) {
				paths = append(paths, fmt.Sprintf("/v1/ledger?%s=%s", strings.ToLower(string(kind)), d.Name))
			}
			switch {
			case kind == wire.KindSchedule:
				paths = append(paths, path)
			case kind == wire.KindContact:
				paths = append(paths, "/v1/inbox/"+d.Name, "/v1/reminders?contact="+d.Name)
			case kind == wire.KindScan && d.Name != "pages":
				paths = append(paths, path, path+"/runs")
			}
		}
	}
	return paths
}

func (n node) pathsOfWork() []string {
	paths := []string{
		"/v1/audit?limit=1000", "/v1/tokens", "/v1/users", "/v1/reminders", "/v1/ledger/series?group_by=target",
		"/v1/ledger?from=2027-01-01T00:00:00Z&to=2028-01-01T00:00:00Z", "/v1/tasks?limit=1000&state=delivered",
	}
	for _, task := range list[wire.Task](n, "/v1/tasks?limit=1000") {
		if task.State != wire.Running || task.ID == "awaited" {
			paths = append(paths, taskPath(task.ID))
		}
	}
	for _, reminder := range list[wire.Reminder](n, "/v1/reminders") {
		paths = append(paths, "/v1/reminders/"+reminder.ID)
	}
	return paths
}

// lostAnswers asks again, and describes whatever is no longer said.
func (n node) lostAnswers(then answers) (losses []string) {
	for namespace, replies := range then {
		for path, reply := range replies {
			losses = append(losses, lost(namespace+" "+path+" ", tree(n.t, reply), tree(n.t, n.in(namespace).call("GET "+path, "")))...)
		}
	}
	slices.Sort(losses)
	return losses
}

func tree(t *testing.T, text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	must(t, decoder.Decode(&value))
	return value
}

// lost compares two JSON values. An object may have gained members.
func lost(at string, then, now any) (losses []string) {
	switch then := then.(type) {
	case map[string]any:
		if now, same := now.(map[string]any); same {
			for name, value := range then {
				if _, has := now[name]; has {
					losses = append(losses, lost(at+"."+name, value, now[name])...)
				} else {
					losses = append(losses, at+"."+name+" is gone")
				}
			}
			return losses
		}
	case []any:
		if now, same := now.([]any); same && len(now) == len(then) {
			for i := range then {
				losses = append(losses, lost(fmt.Sprintf("%s[%d]", at, i), then[i], now[i])...)
			}
			return losses
		}
	default:
		if then == now {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %v, and is %v", at, then, now)}
}

func TestOnlyAdditionsAreNoLoss(t *testing.T) {
	const then = `{"a": [1, {"b": null}], "n": 9007199254740993}`
	for now, losses := range map[string]int{
		`{"a": [1, {"b": null, "c": 1}], "n": 9007199254740993, "d": 2}`: 0,
		`{"a": [1, {}], "n": 9007199254740993}`:                          1,
		`{"a": [1], "n": 9007199254740992}`:                              2,
		`{"a": [{"b": null}, 1], "n": "9007199254740993"}`:               3,
		`[]`: 1,
	} {
		if got := lost("", tree(t, []byte(then)), tree(t, []byte(now))); len(got) != losses {
			t.Errorf("%s: got %q, want %d losses", now, got, losses)
		}
	}
}
