package target_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/wire"
)

// requested sends a task to a target, and asks its guard, which both have this path and header. It returns what each request was.
func requested(t *testing.T, path, header, payload string) (requests []string, outcomes []target.Outcome) {
	t.Helper()
	seen := make(chan string, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen <- strings.TrimSpace(r.RequestURI + " " + strings.Join(r.Header.Values("X-Tenant"), ","))
		_, _ = io.WriteString(w, `{"proceed": true}`)
	}))
	defer server.Close()
	address := fmt.Sprintf(`"url": %q, "headers": {"X-Tenant": %q}`, server.URL+path, header)
	document := fmt.Appendf(nil, `{"type": "http", %s, "guard": {%[1]s}}`, address)
	connection, err := kind.Connect(&target.Target{Definition: &catalog.Definition{Namespace: "default", Document: document}})
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	delivery := target.Delivery{TaskID: "a/1", Payload: []byte(payload), Labels: map[string]string{"tenant": "east"}}
	_, asked := connection.Ask(t.Context(), connection.Guard(), wire.Task{ID: delivery.TaskID, Payload: delivery.Payload}, delivery)
	sent := connection.Send(t.Context(), delivery)
	for len(seen) > 0 {
		requests = append(requests, <-seen)
	}
	return requests, []target.Outcome{asked, sent}
}

func TestAURLAndHeadersAreTemplates(t *testing.T) {
	t.Setenv("DULY_SECRET_ODD", "{{id}}")
	const payload = `{"job": "a/b?c#d 中", "n": 9007199254740993, "empty": "", "again": "{{ id }}", "secret": "${secret.ODD}"}`
	for _, c := range []struct{ path, header, want string }{
		{"/jobs/{{ payload.job }}", "", "/jobs/a%2Fb%3Fc%23d%20%E4%B8%AD"},
		{"/任务/{{ id }}?n={{ payload.n }}&none={{ payload.none ?? '' }}", "", "/%E4%BB%BB%E5%8A%A1/a%2F1?n=9007199254740993&none="},
		{"?j={{ payload.none ?? 'x' }}", "", "/?j=x"},
		{"?j={{ payload.empty }}", "{{ payload.empty }}", "/?j="},
		{`?j={{ payload.none?.id ?? "" }}`, `{{ run?.shard ?? "" }}`, "/?j="},
		{"/{{ '{' }}a}?b=${{ '{' }}c}", `{"d":"${{ '{' }}e}"}`, `/%7Ba%7D?b=${c} {"d":"${e}"}`},
		{"/a?b=1", "t-{{ labels.tenant }}", "/a?b=1 t-east"},
		{"/{{ payload.again }}", "{{ payload.secret }}", "/%7B%7B%20id%20%7D%7D ${secret.ODD}"},
		{"/a?key=${secret.ODD}", "${secret.ODD}", "/a?key={{id}} {{id}}"},
		{"/{{ '{{' }}a}}?b={{ '{{' }}c}}", `{{ "{{" }}d}}`, "/%7B%7Ba%7D%7D?b={{c}} {{d}}"},
	} {
		if got, outcomes := requested(t, c.path, c.header, payload); len(got) != 2 || got[0] != c.want || got[1] != c.want {
			t.Errorf("%s: got %q, want %q twice; %+v", c.path, got, c.want, outcomes)
		}
	}
}

func TestATaskThatWouldReachAnotherPathIsRefused(t *testing.T) {
	for payload, want := range map[string]string{
		``:                             "{{ payload.job }} is missing",
		`{"job": null}`:                "is missing",
		`{"job": ""}`:                  "is empty",
		`{"job": "."}`:                 "another path",
		`{"job": ".."}`:                "another path",
		`{"job": "../admin"}`:          "another path",
		`{"job": "a", "to": "b\r\nc"}`: "headers.X-Tenant cannot be made for this task",
	} {
		requests, outcomes := requested(t, "/jobs/v{{ payload.job }}/run", "{{ payload.to }}", payload)
		for _, got := range outcomes {
			if len(requests) > 0 || got.Kind != wire.OutcomeRefused || !got.TaskOnly || !strings.Contains(got.Detail.String(), want) {
				t.Errorf("%s: got %+v after %q", payload, got, requests)
			}
		}
	}
}

func TestATaskThatLacksAValueIsRefused(t *testing.T) {
	const (
		payload = `{"order": 7, "shop": {"id": 1}, "tenant": null}`
		fields  = ` if it is optional. The payload has: order, shop, tenant (null)`
		typo    = `{{ payload.ordr }} is missing; correct it, or write {{ payload.ordr ?? "" }}` + fields
	)
	for expression, want := range map[string]string{
		"payload.ordr":            typo,
		"urlEncode(payload.ordr)": typo,
		"string(payload.ordr)":    typo,
		"payload.tenant":          `{{ payload.tenant ?? "" }}` + fields,
		"payload.shp.id":          `{{ payload.shp?.id ?? "" }}` + fields,
		"payload[id]":             `{{ (payload[id]) ?? "" }}` + fields,
		"payload.shop.di":         "The payload has: shop.id",
		"labels.tenat":            "The task's labels are: tenant",
		"run.shard":               `{{ run?.shard ?? "" }} if it is optional. Only a task that a schedule made`,
		"payload.ordr + 1":        "{{ payload.ordr + 1 }} failed: ",
	} {
		value := "{{ " + expression + " }}"
		for _, c := range [][2]string{{"/?a=" + value, ""}, {"/?a=1&b=x" + value + "y", ""}, {"/", value}, {"/", "Bearer " + value}} {
			requests, outcomes := requested(t, c[0], c[1], payload)
			for _, got := range outcomes {
				if len(requests) > 0 || got.Kind != wire.OutcomeRefused || !got.TaskOnly || !strings.Contains(got.Detail.String(), want) {
					t.Errorf("%q: got %+v after %q, want %s", c, got, requests, want)
				}
			}
		}
	}
}

func TestARefusalShowsNoKeyThatAHeadersExpressionHolds(t *testing.T) {
	_, outcomes := requested(t, "/", `Bearer {{ {"west": "hunter2"}[labels.tenant] }}`, `{}`)
	for _, got := range outcomes {
		if got.Kind != wire.OutcomeRefused || strings.Contains(got.Detail.String(), "hunter2") {
			t.Errorf("got %+v", got)
		}
	}
}

func TestASlipInAPlaceholderIsRefusedWhenItIsSaved(t *testing.T) {
	for text, want := range map[string]string{
		"{{ run.busines_date }}":       "uses run.busines_date, which no run has; use business_date, planned_at, schedule, shard or shards",
		"{{ run?.['shart'] ?? 0 }}":    "uses run.shart",
		"{orderId}":                    "write {{ payload.orderId }} for the value, or {{ '{' }}orderId} if it is text",
		"{{ id }}-${orderId}":          "write {{ payload.orderId }} for the value, or ${{ '{' }}orderId} if it is text",
		"${order.id:0}":                "write {{ payload.order.id }} for",
		"{order-id}":                   `write {{ payload["order-id"] }} for`,
		"${labels.tenant}":             "write {{ labels.tenant }} for",
		"${business_date}":             "write {{ run.business_date }} for",
		"{secret.KEY}":                 "write ${secret.KEY} for",
		"{{ run.shard }}{{ '{a}' }}{}": "",
	} {
		for _, format := range []string{
			`"url": "http://127.0.0.1/%s"`,
			`"url": "http://127.0.0.1", "headers": {"A": "%s"}`,
			`"url": "http://127.0.0.1", "guard": {"url": "http://127.0.0.1/?a=%s"}`,
		} {
			fields := fmt.Sprintf(format, text)
			_, _, err := kind.Check("default", []byte(`{"type": "http", `+fields+`}`), nil)
			if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
				t.Errorf("%s: got %v, want %q", fields, err, want)
			}
		}
	}
}

func TestATemplateCannotPickTheHostOrReadASecret(t *testing.T) {
	t.Setenv("DULY_SECRET_KEY", "hunter2")
	for fields, want := range map[string]string{
		`"url": "http://{{ payload.host }}/a"`:                         "only in its path and query",
		`"url": "http://127.0.0.1{{ payload.path }}"`:                  "only in its path and query",
		`"url": "http://127.0.0.1:{{ payload.port }}/"`:                "only in its path and query",
		`"url": "{{ payload.url }}"`:                                   "only in its path and query",
		`"url": "http://127.0.0.1", "headers": {"host": "{{ id }}"}`:   "cannot be a template",
		`"url": "http://127.0.0.1/{{ upper('${secret.KEY}') }}"`:       "names a secret inside",
		`"url": "http://127.0.0.1/{{ job }}"`:                          "write {{ '{{' }}",
		`"url": "http://127.0.0.1", "headers": {"Duly-A": "{{ id }}"}`: "is set by Duly",
	} {
		if _, _, err := kind.Check("default", []byte(`{"type": "http", `+fields+`}`), nil); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", fields, err, want)
		}
	}
}

func TestAVariableIsNotMaskedAsASecret(t *testing.T) {
	shown, err := kind.Show([]byte(`{"type": "http", "url": "http://127.0.0.1/?key={{ payload.key }}&token=hunter2"}`))
	if err != nil || !strings.Contains(string(shown), "key={{ payload.key }}&token="+wire.Masked) {
		t.Errorf("got %s, %v", shown, err)
	}
}
