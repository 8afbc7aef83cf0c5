package tasktest

import (
	"fmt"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/locale"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/store"
)

// chat is a target that carries messages of so many bytes.
type chat struct {
	sender
	Bytes int `json:"bytes"`
}

func (c *chat) Vendor() target.Vendor {
	return target.Vendor{Splitter: channel.Limit{Max: c.Bytes, Size: channel.Bytes}.GroupSplitter()}
}

// DefineChat saves a group chat that takes messages of up to so many bytes. settings are as for Define.
func (f *Fixture) DefineChat(name string, bytes int, settings ...string) {
	f.T.Helper()
	f.saveTarget(name, "chat", append([]string{fmt.Sprintf(`"bytes": %d`, bytes)}, settings...))
}

// SetLocale gives the namespace a default language and zone, either of which may be empty.
func (f *Fixture) SetLocale(language i18n.Language, zoneName string) {
	f.T.Helper()
	wanted := locale.Locale{Language: language}
	if zoneName != "" {
		zone, err := timeparse.Zone(zoneName)
		f.Must(err)
		wanted.Zone = zone
	}
	f.Must(f.DB.Write(f.T.Context(), func(tx *store.Tx) error {
		tx.Exec(`INSERT INTO namespaces (name, created_at) VALUES ($1, 0) {on conflict ignore}`, f.Caller.Namespace)
		locale.Save(tx, f.Caller.Namespace, wanted)
		return nil
	}))
}
