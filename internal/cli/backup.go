package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/backup"
	"github.com/duly-scheduler/duly/internal/server"
)

func backupCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Take a consistent copy of a running server's store",
		Long: `Take a consistent copy of the whole store while the server goes on working. FILE may be - for standard output.

The copy is checked as it arrives, and FILE appears only once it is whole. It holds every payload,
and any secret that was written into a definition, so only its owner may read it.`,
		Example: `
duly backup duly.backup
duly backup - | ssh vault 'cat > duly.backup'`,
		Args: arguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			var summary backup.Summary
			fetch := func(w io.Writer) error {
				body, err := a.client().Backup(cmd.Context())
				if err != nil {
					return err
				}
				defer body.Close()
				summary, err = backup.Verify(io.TeeReader(body, w))
				return err
			}
			if args[0] == "-" {
				return fetch(a.stdout)
			}
			if err := checkReplaceable(args[0]); err != nil {
				return err
			}
			if err := replaceFile(args[0], fetch); err != nil {
				return err
			}
			return a.print(summary, linef("Saved %s, as of %s, to %s.", countTasks(int(summary.Tasks)), summary.TakenAt, args[0]))
		},
	}
}

// checkReplaceable lets a backup take the place of nothing but another.
func checkReplaceable(path string) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		old, err := os.Open(path)
		if err != nil {
			return err
		}
		defer old.Close()
		if !backup.Looks(old) {
			return fmt.Errorf("%s exists and is not a backup, so it is left alone; give another name", path)
		}
	}
	return nil
}

func restoreCommand(a *app) *cobra.Command {
	var db string
	var paused bool
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Load a backup into an empty store, of either kind",
		Long: `Load a backup into an empty store: all of it, or nothing. It needs no server. FILE may be - for standard input.

Tasks that were open when the backup was taken are open again, and are sent when a server starts,
under the delivery ids that they had. With --paused nothing is sent until you resume each target.`,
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
			summary, err := backup.Restore(cmd.Context(), file, address)
			if err != nil {
				return err
			}
			text := linef("Restored %s, as of %s. Start a server on this store.", countTasks(int(summary.Tasks)), summary.TakenAt)
			if paused {
				if err := server.PauseAll(cmd.Context(), address); err != nil {
					return fmt.Errorf("the backup was restored, but not every target was paused; restore it again into another store: %w", err)
				}
				text += "Every target is paused. Let one go on with: duly target resume NAME\n"
			}
			return a.print(summary, text)
		},
	}
	cmd.Flags().StringVar(&db, "db", "", "the empty store: an SQLite `FILE`, or a postgres:// URL (default $DULY_DB, or "+server.DefaultDB+")")
	cmd.Flags().BoolVar(&paused, "paused", false, "pause every target, to look before anything is sent again")
	return cmd
}
