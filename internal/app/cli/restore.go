package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/app/server"
	"github.com/duly-scheduler/duly/internal/lib/keyring"
	"github.com/duly-scheduler/duly/internal/store/backup"
)

func restoreCommand(a *app) *cobra.Command {
	var db string
	var paused bool
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Load a backup into an empty store, of either kind",
		Long: `Load a backup into an empty store: all of it, or nothing. It needs no server. FILE may be - for standard input.
Stop the old server first.

Whatever fell due before the restore may have been sent since the backup was taken. It is sent again under the same
delivery id if its target is idempotent, and else ends unconfirmed, unless that target was paused in the backup.
With --paused nothing is sent until you resume each target.

A backup does not hold the key to its secrets. Give that in DULY_ENCRYPTION_KEY, or copy the old key file to FILE.key
beside a new SQLite store. Without it everything else is restored, and the secrets to enter again are listed.`,
		Example: `
duly restore duly.backup --db restored.db --paused
duly restore duly.backup --db postgres://duly@db.example.com/duly`,
		Args: arguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			file := a.stdin
			if args[0] != "-" {
				opened, err := os.Open(args[0])
				if err != nil {
					return err
				}
				defer opened.Close()
				file = opened
			}
			address := cmp.Or(db, os.Getenv("DULY_DB"), server.DefaultDB)
			keys := os.Getenv(keyring.Variable)
			if err := server.CheckKeys(keys); err != nil {
				return err
			}
			summary, err := backup.Restore(cmd.Context(), file, address)
			if err != nil {
				return err
			}
			result := restoreResult{Summary: summary}
			result.Restored, err = server.FinishRestore(cmd.Context(), address, keys)
			if err != nil {
				return fmt.Errorf("the backup was loaded, but the store could not be opened again: %w", err)
			}
			text := result.text() + result.keysText(address)
			if paused {
				if err := server.PauseAll(cmd.Context(), address); err != nil {
					return fmt.Errorf("the backup was restored, but not every target was paused; restore it again into another store: %w",
						err)
				}
				text += "\nEvery target is paused. Let one go on with: duly target resume NAME\n"
			}
			return a.print(result, text)
		},
	}
	cmd.Flags().StringVar(&db, "db", "",
		"the empty store: an SQLite `FILE`, or a postgres:// URL (default $DULY_DB, or "+server.DefaultDB+")")
	cmd.Flags().BoolVar(&paused, "paused", false, "pause every target, to look before anything is sent again")
	return cmd
}

type restoreResult struct {
	backup.Summary
	server.Restored
}

func (r restoreResult) keysText(address string) string {
	text := keyReminder(r.Encryption)
	if missing := neededKeys(r.Encryption, false); missing != nil {
		remedy := "give it in " + keyring.Variable
		if !strings.Contains(address, "://") {
			remedy += ", or add it to " + address + keyring.FileSuffix
		}
		text += linef("The key %s is missing, which secrets or reminders' links in the backup need. Before you start a server, %s.",
			strings.Join(missing, " and "), remedy)
	}
	if text == "" {
		return ""
	}
	return "\nAs for the store's encryption:\n" + text + lostText(r.Encryption.Lost)
}

const resolveAfterRestore = `Ask the receiver's records, or go by the time at which the old server stopped:
  duly task resolve --target NAME --to "WHEN IT STOPPED" --zone ZONE --as delivered
  duly task resolve --target NAME --as retry    # sends the rest
`

const unknownAfterRestore = `
The old server must have stopped by now. If it has not, stop it and restore again: what it sends from now on would be sent twice.
Idempotent targets get what was sent since the backup again, under the same delivery ids.
A target that was paused in the backup is taken to have been sent nothing. If it was resumed since, cancel what it got before you resume it.

The backup cannot know what happened after it was taken. Do again whatever of this was done since:
  - revoking tokens, and changing or deleting users: their old tokens, passwords and sessions work again
  - making, moving and cancelling tasks, and setting or finishing reminders
  - editing and pausing definitions
`

func (r restoreResult) text() string {
	text := linef("Restored %s, as of %s. Start a server on this store.", countTasks(int(r.Tasks)), r.TakenAt)
	if len(r.Unconfirmed) == 0 {
		return text + unknownAfterRestore
	}
	text += "\nThese targets cannot bear a repeat. What fell due for them before now may have been sent since the backup,\n" +
		"so it ends unconfirmed, as do the runs and steps of that time that are yet to be made.\n"
	var t table
	t.add("NAMESPACE", "TARGET", "DUE BY NOW")
	for _, doubt := range r.Unconfirmed {
		t.add(doubt.Namespace, doubt.Target, fmt.Sprint(doubt.Tasks))
	}
	return text + t.flush() + resolveAfterRestore + unknownAfterRestore
}
