package cli

import (
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestReminderRequests(t *testing.T) {
	server := newMockServer(t, nil)
	const set = "reminder set a --policy p --due 2027-03-31 --to lin"
	for line, want := range map[string]string{
		set + " --dry-run": `PUT /v1/reminders/a?dry_run=true {"id":"a","policy":"p","due_at":"2027-03-31","to":["lin"],"title":"a"}`,
		set + ",wu --to li --escalate-to chen --zone UTC --title Lease --url http://127.0.0.1:1/a --data 1.0": `PUT /v1/reminders/a ` +
			`{"id":"a","policy":"p","due_at":"2027-03-31","zone":"UTC","to":["lin","wu","li"],"escalate_to":["chen"],"title":"Lease",` +
			`"url":"http://127.0.0.1:1/a","data":1.0}`,

		"reminder get a":                        `GET /v1/reminders/a `,
		"reminder list --policy p --state open": `GET /v1/reminders?policy=p&state=open `,
		"reminder done a":                       `POST /v1/reminders/a/done `,
		"reminder reopen a":                     `POST /v1/reminders/a/reopen `,
		"reminder cancel a":                     `POST /v1/reminders/a/cancel `,
		"reminder snooze a --for 4h --zone UTC": `POST /v1/reminders/a/snooze {"for":"4h"}`,
		"reminder snooze a --until 2027-03-01 --zone UTC --contact lin": `POST /v1/reminders/a/snooze {"until":"2027-03-01",` +
			`"zone":"UTC","contact":"lin"}`,
		"reminder read a --contact lin --clicked":        `POST /v1/reminders/a/read {"contact":"lin","clicked":true}`,
		"reminder replan p --dry-run":                    `POST /v1/policies/p/replan {"dry_run":true}`,
		"reminder funnel p --from 2027-03-01 --zone UTC": `GET /v1/policies/p/funnel?from=2027-03-01&zone=UTC `,
		"inbox lin --unread":                             `GET /v1/inbox/lin?unread=true `,
		"inbox lin --merge":                              `GET /v1/inbox/lin?merge=true `,
		"delete contact lin --hand-to wu":                `DELETE /v1/contacts/lin?hand_to=wu `,
		"delete contact lin --cancel-reminders":          `DELETE /v1/contacts/lin?cancel_reminders=true `,
		"target test mail --to lin --title a --body b":   `POST /v1/targets/mail/test {"to":"lin","title":"a","body":"b"}`,
		"task list --policy p":                           `GET /v1/tasks?policy=p `,
		"task cancel --policy p":                         `POST /v1/cancellations {"policy":"p"}`,
		"replay --policy p":                              `POST /v1/replays {"policy":"p"}`,
		"ledger --policy p":                              `GET /v1/ledger?policy=p `,
	} {
		server.expectRequest(t, line, "", want)
	}
}

func TestARemindersURLIsNotTheServers(t *testing.T) {
	named, usual := newMockServer(t, nil), newMockServer(t, nil)
	invoke("reminder set a --policy p --due 2027-03-31 --to lin --server "+named.URL+" --url "+usual.URL, "")
	if !strings.Contains(named.last().body, usual.URL) || usual.last().line != "" {
		t.Errorf("--server got %+v, and --url got %+v", named.last(), usual.last())
	}
}

func TestReminderTables(t *testing.T) {
	const lease = `{"id":"a","state":"open","policy":"p","policy_version":2,"due_at":"2027-03-31T10:00:00.000Z","zone":"Asia/Shanghai",
		"to":["lin",{"addresses":{"email":"wu@example.com"}}],"title":"Lease\u001b","steps":[
		{"step":1,"at":"2027-03-24T01:00:00.000Z","to":"lin","via":"inbox","state":"delivered","task":"t1",
		"read_at":"2027-03-24T01:05:00.000Z"},
		{"step":1,"at":"2027-03-24T01:30:00.000Z","to":"lin","via":"mail","fallback":true,"state":"skipped","reason":"was read",
		"task":"t2"},
		{"step":0,"at":"2027-03-25T01:00:00.000Z","to":"lin","via":"inbox","state":"scheduled","task":"t3"}]}`
	newMockServer(t, map[string]string{
		"GET /v1/reminders/a": lease,
		"GET /v1/reminders": `{"items":[` + lease +
			`,{"id":"b","state":"open","policy":"p","due_on":"2027-04-01","zone":"Asia/Shanghai","to":["lin"],"title":"Day"}]}`,
		"GET /v1/inbox/lin": `{"items":[{"reminder":"a","title":"Lease","link":"https://duly.example/r/x",` +
			`"sent_at":"2027-03-24T01:00:00.000Z"}]}`,
		"GET /v1/policies/p/funnel": `{"from":"2027-03-01T00:00:00.000Z","to":"2027-03-31T00:00:00.000Z",
			"steps":[{"step":1,"name":"before 7d","due":9,"delivered":8,"read":7,"clicked":6,"done":5,"fallbacks":4}]}`,
	})
	expectOutput(t, "reminder get a", `
ID:      a
Title:   Lease\x1b
State:   open
Due:     2027-03-31 18:00:00.000 Asia/Shanghai
Policy:  p, version 2
To:      lin, wu@example.com

STEP    AT (Asia/Shanghai)   TO   VIA              STATE      TASK  DETAIL
1       2027-03-24 09:00:00  lin  inbox            delivered  t1    read 2027-03-24 09:05:00
1       2027-03-24 09:30:00  lin  mail (fallback)  skipped    t2    was read
snooze  2027-03-25 09:00:00  lin  inbox            scheduled  t3
`, "")
	expectOutput(t, "reminder list", `
ID  POLICY  STATE  DUE                       TO              TITLE
a   p       open   2027-03-31 10:00:00 UTC   lin and 1 more  Lease\x1b
b   p       open   2027-04-01 Asia/Shanghai  lin             Day
`, "")
	expectOutput(t, "inbox lin", `
SENT (UTC)           READ  REMINDER  TITLE  LINK
2027-03-24 01:00:00  no    a         Lease  https://duly.example/r/x
`, "")
	expectOutput(t, "reminder funnel p", `
Steps due from 2027-03-01 00:00:00 to 2027-03-31 00:00:00 (UTC)

STEP  WHEN       DUE  DELIVERED  READ  CLICKED  DONE  FALLBACKS
1     before 7d  9    8          7     6        5     4
`, "")
}

func TestAFailureInsideAReplyExitsWith1(t *testing.T) {
	newMockServer(t, map[string]string{
		"POST /v1/targets/good/test": `{"outcome":"accepted","detail":"250 OK"}`,
		"POST /v1/targets/bad/test":  `{"outcome":"refused","detail":"550 no such user"}`,
		"POST /v1/targets/lost/test": `{"outcome":"unknown"}`,
		"POST /v1/policies/p/replan": `{"replanned":2,"unchanged":3,"failed":1,"failures":["a: no zone"]}`,
	})
	for line, want := range map[string]outcome{
		"target test good":        {exitOK, "accepted: 250 OK\n", ""},
		"target test bad":         {exitFailure, "refused: 550 no such user\n", "duly get target bad"},
		"target test lost --json": {exitFailure, `{"outcome":"unknown","detail":""}` + "\n", "whether the message arrived"},
		"reminder replan p":       {exitFailure, "2 reminders planned anew, 3 unchanged.\n", "a: no zone"},
	} {
		if got := invoke(line, ""); got.status != want.status || got.stdout != want.stdout || !strings.Contains(got.stderr, want.stderr) {
			t.Errorf("duly %s: got %+v, want %+v", line, got, want)
		}
	}
}

func TestRowsOfPoliciesAndContacts(t *testing.T) {
	for _, c := range []struct {
		kind                   wire.Kind
		document, row, summary string
	}{
		{
			wire.KindPolicy,
			`{"via":"inbox","fallback":{"unread_for":"30m","via":"mail"},"quiet_hours":"22:00-08:00","steps":[{"before":"7d",` +
				`"at":"09:00"},{"overdue":"1d","every":"1d"}]}`,
			"a|1|inbox|mail after 30m|22:00-08:00|before 7d at 09:00, overdue 1d every 1d", "2 steps via inbox",
		},
		{
			wire.KindContact,
			`{"display_name":"Lin","zone":"Asia/Shanghai","language":"zh","addresses":{"slack":"U1","email":"lin@example.com"}}`,
			"a|Asia/Shanghai|zh|email:lin@example.com, slack:U1|Lin", "Lin lin@example.com in Asia/Shanghai",
		},
	} {
		d := wire.Definition{Header: wire.Header{Kind: c.kind, Name: "a", Version: 1}, Document: []byte(c.document)}
		if row := strings.Join(definitionTable(c.kind, zone{}).row(d), "|"); row != c.row || summary(d, zone{}) != c.summary {
			t.Errorf("the row is %s, and the summary %s", row, summary(d, zone{}))
		}
	}
}

func TestASnoozePastTheDueTimeSaysSo(t *testing.T) {
	newMockServer(t,
		map[string]string{"POST /v1/reminders/a/snooze": `{"id":"a","state":"open","due_at":"2027-03-05T12:00:00.000Z","snoozes":[
		{"contact":"lin","until":"2027-03-09T00:00:00.000Z","past_due":true,"last_step_at":"2027-03-05T11:00:00.000Z"},
		{"contact":"wu","until":"2027-03-09T00:00:00.000Z","past_due":true}]}`})
	got := invoke("reminder snooze a --for 7d", "")
	for _, want := range []string{
		"the last step before it is still sent, at 2027-03-05 11:00", "past the due time; nothing more is sent before it",
	} {
		if !strings.Contains(got.stdout, want) {
			t.Errorf("%+v lacks %q", got, want)
		}
	}
}

func TestAHandoverSaysWhatItDid(t *testing.T) {
	newMockServer(t, map[string]string{"DELETE /v1/contacts/lin?hand_to=wu": `{"changed":5,"cancelled":0,"at_once":2}`})
	expectOutput(t, "delete contact lin --hand-to wu", `
Contact lin is deleted.
5 open reminders handed over to wu.
Going out at once, for steps whose time has passed: 2 messages.
`, "")
}
