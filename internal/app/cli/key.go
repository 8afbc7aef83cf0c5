package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/lib/keyring"
	"github.com/duly-scheduler/duly/wire"
)

func keyCommand(a *app) *cobra.Command {
	cmd := group("key", "Make the key that encrypts secrets, and see how it is used", `
duly key new
duly key status`)
	cmd.AddCommand(&cobra.Command{
		Use:   "new",
		Short: "Print a new encryption key",
		Long: `Print a new key for DULY_ENCRYPTION_KEY. It needs no server, and changes nothing.

To rotate, restart each node with DULY_ENCRYPTION_KEY=NEW,OLD. duly key status says when OLD can go.`,
		Example: `
duly key new`,
		Args: arguments,
		RunE: func(*cobra.Command, []string) error {
			key := keyring.Generate()
			return a.print(map[string]string{"key": key}, key+"\n")
		},
	}, &cobra.Command{
		Use:   "status",
		Short: "Show which keys the store needs, and which secrets to enter again",
		Example: `
duly key status`,
		Args: arguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			keys, err := a.client().Keys(cmd.Context())
			if err != nil {
				return err
			}
			return a.print(keys, keysText(keys))
		},
	})
	return cmd
}

func keysText(keys wire.Keys) string {
	var text string
	if len(keys.Keys) > 0 {
		var t table
		t.add("KEY", "SECRETS", "STATE")
		for i, key := range keys.Keys {
			t.add(key.ID, fmt.Sprint(key.Secrets), keyState(key, i == 0))
		}
		text = t.flush()
	}
	if keys.File != "" {
		text += linef("The server's key file is %s.", keys.File)
	}
	if keys.Plain > 0 {
		text += linef("Stored secrets that are not encrypted: %d.", keys.Plain)
	}
	if keys.NoKey != "" {
		text += linef("Nothing can be encrypted, since %s.", keys.NoKey)
	}
	if keys.Residue {
		text += linef("The database's files may still hold secrets as they were before; see: duly doctor")
	}
	return text + lostText(keys.Lost)
}

// keyState takes first for the key that the answering node would rather encrypt with.
func keyState(key wire.KeyUse, first bool) string {
	lacking := strings.Join(key.Lacking, ", ")
	switch {
	case key.Encrypts:
		return "encrypts"
	case first && key.Held:
		return "encrypts once every node has it; lacking on " + lacking
	case key.Secrets == 0:
		return "not needed; keep a copy for older backups"
	case key.Held && lacking == "":
		return "still needed"
	case lacking == "":
		return "missing"
	}
	return "missing on " + lacking
}

func lostText(lost []wire.LostSecret) string {
	if len(lost) == 0 {
		return ""
	}
	var t table
	t.add("NAMESPACE", "KIND", "NAME", "FIELD", "KEY")
	for _, s := range lost {
		t.add(s.Namespace, string(s.Kind), s.Name, s.Field, s.Key)
	}
	return "\n" +
		linef("These secrets cannot be decrypted, so the tasks that need them wait. Give the server their key in %s, or enter each again.",
			keyring.Variable) + t.flush()
}

// neededKeys names those without which some of a store's secrets cannot be read.
func neededKeys(keys wire.Keys, held bool) (ids []string) {
	for _, key := range keys.Keys {
		if key.Secrets > 0 && key.Held == held {
			ids = append(ids, key.ID)
		}
	}
	return ids
}

// missingKeysText is for a backup of a store that has lost keys.
func missingKeysText(keys wire.Keys) string {
	missing := neededKeys(keys, false)
	if missing == nil {
		return ""
	}
	return linef("Some of its secrets, or of its reminders' links, need the key %s, which the server lacks too; see: duly key status",
		strings.Join(missing, " and "))
}

// keyReminder says what must be kept beside a store, or a backup of it, and what it gives away.
func keyReminder(keys wire.Keys) (text string) {
	if needed := neededKeys(keys, true); needed != nil {
		place := keyring.Variable
		if keys.File != "" {
			place = keys.File
		}
		text = linef("Its secrets need the key %s, which is not in it. The server takes its keys from %s; "+
			"keep a copy apart from your backups.",
			strings.Join(needed, " and "), place)
	}
	if keys.Plain > 0 {
		text += linef("It holds secrets that are not encrypted (%d). To mend that, give every node %s.", keys.Plain, keyring.Variable)
	}
	return text
}
