package alert

import (
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/channel/channeltest"
	"github.com/duly-scheduler/duly/internal/feature/inbox"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func (f *fixture) putInInbox(names ...string) {
	f.T.Helper()
	sender, err := inbox.NewBox(f.DB).New().Open(nil)
	f.Must(err)
	for _, name := range names {
		outcome := sender.Send(f.T.Context(), channeltest.Delivery(wire.Message{To: name, Title: "Renew"}))
		if outcome.Kind != wire.OutcomeAccepted {
			f.T.Fatal(outcome.Detail)
		}
	}
}

func (f *fixture) readInbox(name string, query wire.InboxQuery) {
	f.T.Helper()
	_, err := inbox.NewBox(f.DB).List(f.T.Context(), wire.DefaultNamespace, name, query, wire.Page{})
	f.Must(err)
}

func TestInboxesThatNothingHasRead(t *testing.T) {
	each(t, func(_ *testing.T, f *fixture) {
		const both = "Target inbox: messages lie in 2 inboxes that nothing has ever read (lin, wu); " +
			"the first came Mon 1 Mar 2027, 00:00 (UTC)."
		f.only(wire.MetricInboxUnread)
		f.putInInbox("lin", "wu", "lin")
		f.says(0)
		f.says(time.Minute, both)
		f.readInbox("lin", wire.InboxQuery{Peek: true})
		f.says(every, both)
		f.readInbox("lin", wire.InboxQuery{})
		f.says(every, "Target inbox: messages lie in an inbox that nothing has ever read (wu); the first came Mon 1 Mar 2027, 00:00 (UTC).")
		f.Must(f.DB.Write(f.T.Context(), func(tx *store.Tx) error {
			_, err := inbox.Unread(tx, wire.DefaultNamespace, "wu", wire.InboxReading{})
			return err
		}))
		f.says(50 * time.Second)

		// Something reads inboxes now, so a new one has a day. One that was read while it was empty has been read.
		f.readInbox("early", wire.InboxQuery{})
		f.putInInbox("lin", "early", "chen")
		f.says(time.Hour)
		f.says(time.Hour)
		f.says(day)
		f.says(time.Minute,
			"Target inbox: messages lie in an inbox that nothing has ever read (chen); the first came Mon 1 Mar 2027, 00:02 (UTC).")
		_, err := inbox.NewBox(f.DB).Prune(f.T.Context(), time.Hour)
		f.Must(err)
		f.says(every)
		f.putInInbox("chen")
		f.says(time.Hour)
		f.says(time.Hour)
	})
}

func TestAnInboxCanBeExceptedAndTheAlertSpeaksTheNamespacesLanguage(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.route()
		f.only(wire.MetricInboxUnread)
		f.SetLocale(i18n.Chinese, "Asia/Shanghai")
		f.save(wire.KindAlert, "inbox-unread", `{"metric": "inbox_unread", "except": ["archive"]}`)
		f.putInInbox("archive", "张伟")
		heard := f.after(every)
		f.expect(heard, "chat 【告警】Duly inbox-unread：目标 inbox")
		contains(t, heard[0].Body, "有消息留在从未被读取的站内信箱里（张伟）", "08:00（Asia/Shanghai", "/runbooks/inbox_unread")
	})
}

func TestANamespaceGetsNewStandardAlertsButNotThoseThatWereDeleted(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.SetLocale("", "")
		f.only(wire.MetricBacklog)
		f.Must(f.DB.WriteAs(t.Context(), store.Solitary, func(tx *store.Tx) error {
			tx.Exec(`INSERT INTO namespaces (name, created_at) VALUES ('old', 0)`)
			return ProvideMissing(tx, f.Catalog)
		}))
		for namespace, want := range map[string]int{wire.DefaultNamespace: 1, "old": len(Standard("old"))} {
			list, err := f.Catalog.List(t.Context(), namespace, wire.KindAlert, wire.Page{})
			if f.Must(err); len(list.Items) != want {
				t.Errorf("%s has %d alerts, want %d", namespace, len(list.Items), want)
			}
		}
		_, err := f.Catalog.Get(t.Context(), "old", catalog.Key{Kind: wire.KindAlert, Name: "inbox-unread"})
		f.Must(err)
	})
}
