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
	for _, path := range []string{
		"/v1/namespaces", "/v1/tasks?label=shop:北京", "/v1/contacts/former?version=1", "/v1/scans/customers/explain?key=007",
	} {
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
			now := n.in(namespace).call("GET "+path, "")
			losses = append(losses, lost("answer "+namespace+" "+path+" ", tree(n.t, reply), tree(n.t, now))...)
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
// Each loss has the old value and the new, so that declaring it allows nothing else.
func lost(at string, then, now any) []string {
	switch then := then.(type) {
	case map[string]any:
		if now, same := now.(map[string]any); same {
			return lostMembers(at, then, now)
		}
	case []any:
		if now, same := now.([]any); same {
			return lostItems(at, then, now)
		}
	default:
		if then == now {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %s, and is %s", at, asJSON(then), asJSON(now))}
}

func lostMembers(at string, then, now map[string]any) (losses []string) {
	for name, value := range then {
		if kept, has := now[name]; has {
			losses = append(losses, lost(at+"."+name, value, kept)...)
		} else {
			losses = append(losses, fmt.Sprintf("%s.%s was %s, and is gone", at, name, asJSON(value)))
		}
	}
	return losses
}

// lostItems compares lists of one length item by item. Otherwise it looks for each old item in the new list, in order.
func lostItems(at string, then, now []any) (losses []string) {
	if len(then) == len(now) {
		for i := range then {
			losses = append(losses, lost(fmt.Sprintf("%s[%d]", at, i), then[i], now[i])...)
		}
		return losses
	}
	kept, next := map[int]bool{}, 0
	for i, item := range then {
		skipped := slices.IndexFunc(now[next:], func(candidate any) bool { return len(lost("", item, candidate)) == 0 })
		if skipped < 0 {
			losses = append(losses, fmt.Sprintf("%s[%d] was %s, and is gone", at, i, asJSON(item)))
			continue
		}
		kept[next+skipped] = true
		next += skipped + 1
	}
	for i, item := range now {
		if !kept[i] {
			losses = append(losses, fmt.Sprintf("%s[%d] is new: %s", at, i, asJSON(item)))
		}
	}
	return losses
}

func asJSON(value any) []byte {
	text, _ := json.Marshal(value) // it was decoded from JSON
	return text
}

func TestOnlyAdditionsAreNoLoss(t *testing.T) {
	const then = `{"a": [1, {"b": null}], "n": 9007199254740993}`
	for now, want := range map[string][]string{
		`{"a": [1, {"b": null, "c": 1}], "n": 9007199254740993, "d": 2}`: nil,
		`{"a": [1, {}], "n": 9007199254740993}`:                          {`.a[1].b was null, and is gone`},
		`{"a": [0, 1, {"b": null}], "n": 9007199254740993}`:              {`.a[0] is new: 0`},
		`{"a": [{"b": 2}], "n": 9007199254740993}`: {
			`.a[0] is new: {"b":2}`, `.a[0] was 1, and is gone`, `.a[1] was {"b":null}, and is gone`,
		},
		`{"a": [1], "n": 9007199254740992}`: {
			`.a[1] was {"b":null}, and is gone`, `.n was 9007199254740993, and is 9007199254740992`,
		},
		`{"a": [{"b": null}, 1], "n": "9007199254740993"}`: {
			`.a[0] was 1, and is {"b":null}`, `.a[1] was {"b":null}, and is 1`, `.n was 9007199254740993, and is "9007199254740993"`,
		},
		`[]`: {` was {"a":[1,{"b":null}],"n":9007199254740993}, and is []`},
	} {
		got := lost("", tree(t, []byte(then)), tree(t, []byte(now)))
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", now, got, want)
		}
	}
}
