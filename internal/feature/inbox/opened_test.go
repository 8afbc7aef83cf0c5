package inbox

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel/channeltest"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/engines"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func (f fixture) expectUnopened(want ...string) {
	f.t.Helper()
	var got []string
	err := f.db.Read(f.t.Context(), func(tx *store.Tx) error {
		found, err := FindUnopened(tx, wire.DefaultNamespace, 24*time.Hour, 10)
		for _, inbox := range found {
			got = append(got, inbox.Name)
		}
		return err
	})
	if err != nil || !slices.Equal(got, want) {
		f.t.Fatalf("%q are unopened, want %q; %v", got, want, err)
	}
}

func TestAnUpgradedStoresInboxesMayHaveBeenRead(t *testing.T) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		address := kind(t)
		released, err := engines.Open(t.Context(), address, store.Options{Format: 6})
		if err != nil {
			t.Fatal(err)
		}
		err = released.Write(t.Context(), func(tx *store.Tx) error {
			for name, readAt := range map[string]int64{"marked": 2, "listed": 0, "idle": 0} {
				tx.Exec(`
					INSERT INTO inbox (sent_at, read_at, namespace, contact, delivery_id, message)
					VALUES (1, $1, 'default', $2, $2, '{}')`,
					readAt, name)
			}
			return nil
		})
		if closeErr := released.Close(); err != nil || closeErr != nil {
			t.Fatal(err, closeErr)
		}
		clock := new(storetest.Clock)
		f := fixture{NewBox(storetest.Open(t, address, clock)), t, clock}
		f.expectUnopened()
		for _, name := range []string{"marked", "listed", "new"} {
			f.send(channeltest.Delivery(wire.Message{To: name, Title: "Renew"}), wire.OutcomeAccepted)
		}
		clock.Step(time.Hour)
		f.expectUnopened()
		for _, name := range []string{"listed", strings.Repeat("a name that no inbox can have", 200)} {
			if _, err := f.List(t.Context(), wire.DefaultNamespace, name, wire.InboxQuery{}, wire.Page{}); err != nil {
				t.Fatal(err)
			}
		}
		clock.Step(24 * time.Hour)
		f.expectUnopened("new")
	})
}
