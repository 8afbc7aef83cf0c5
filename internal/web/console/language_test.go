package console_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// inIndia is an operator who reads a language, in a zone that no server has by chance.
func (s *site) inIndia(language string) *visitor {
	token := must(s.api.CreateToken(s.t.Context(), wire.NewToken{Name: "reader-" + language, Role: wire.Operator}))
	return s.stranger().with("duly_session", token.Token).with("duly_language", language).with("duly_zone", "Asia/Kolkata")
}

func TestADeadTasksReasonIsInTheVisitorsLanguage(t *testing.T) {
	s := start(t)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "100%s sure", http.StatusUnprocessableEntity)
	}))
	defer receiver.Close()
	s.apply(`{"kind": "Target", "name": "orders", "type": "http", "url": "` + receiver.URL + `"}`)
	must(s.api.CreateTask(t.Context(), wire.NewTask{ID: "a", Target: "orders", After: "0s"}))

	s.inIndia("en").until("/task?id=a", "refused for good: HTTP 422: 100%s sure")
	chinese := s.inIndia("zh")
	for _, place := range []string{"/task?id=a", "/tasks?state=dead"} {
		chinese.get(place).is(http.StatusOK, "被接收方拒收：HTTP 422", "100%s sure").lacks("refused for good", "%!")
	}
}

func TestAReasonsTimesAreInTheVisitorsZone(t *testing.T) {
	s := start(t)
	s.apply(`{"kind": "Target", "name": "orders", "type": "http", "url": "http://127.0.0.1:1/"}`)
	due := time.Now().Add(-time.Hour).Truncate(time.Second)
	must(s.api.CreateTask(t.Context(), wire.NewTask{ID: "a", Target: "orders", At: wire.At(due), ExpiresAfter: "1m"}))
	expiry := due.Add(time.Minute).In(must(time.LoadLocation("Asia/Kolkata"))).Format(time.DateTime) + " UTC+5:30"

	s.inIndia("en").until("/task?id=a", "when it expired").is(http.StatusOK, "not delivered by "+expiry+", when it expired")
	s.inIndia("zh").get("/task?id=a").is(http.StatusOK, "到 "+expiry+" 过期时仍未送达").lacks("not delivered")
}

func TestARefusalIsInTheVisitorsLanguage(t *testing.T) {
	chinese := start(t).inIndia("zh")
	// The API refuses the first, and the console itself the others.
	chinese.post("/new/task", "target", "nowhere", "at", "1m").is(http.StatusUnprocessableEntity, "目标", `"nowhere"`).lacks("there is no")
	chinese.post("/new/task", "target", "inbox", "at", "1m", "labels", "shop").is(http.StatusUnprocessableEntity, "冒号").lacks("no colon")
	chinese.get("/tasks/export?format=pdf").is(http.StatusUnprocessableEntity, "format：应为 ", " 或 ").lacks("must be")
}

func TestAnAuditEntryIsInTheVisitorsLanguageAndZone(t *testing.T) {
	s := start(t)
	s.apply(`{"kind": "Target", "name": "orders", "type": "http", "url": "http://127.0.0.1:1/", "paused": true}`,
		`{"kind": "Schedule", "name": "daily", "cron": "0 0 * * *", "zone": "UTC", "target": "orders"}`)
	midnight := time.Now().UTC().Truncate(24 * time.Hour)
	must(s.api.Backfill(t.Context(), "daily", wire.Backfill{From: wire.At(midnight.AddDate(0, 0, -2)), To: wire.At(midnight)}))
	end := midnight.Format(time.DateOnly) + " 05:30:00 UTC+5:30"

	s.inIndia("en").get("/audit").is(http.StatusOK, "backfilled schedule", "2 runs from ", " to "+end)
	s.inIndia("zh").get("/audit").is(http.StatusOK, "补跑了调度", end, "次运行").lacks("runs from")
}
