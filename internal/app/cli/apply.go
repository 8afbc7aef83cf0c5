package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/manifest"
	"github.com/duly-scheduler/duly/wire"
)

func applyCommand(a *app) *cobra.Command {
	var paths []string
	var dryRun, force bool
	cmd := &cobra.Command{
		Use:   "apply",
		Short: "Save the definitions in YAML or JSON files, all or none",
		Long: `Save the definitions in YAML or JSON files, all or none. A definition looks like this:

  kind: Target
  name: orders
  type: http
  url: http://127.0.0.1:9000/orders/close

Put a line of --- between definitions. 'duly schema KIND' lists the fields of a kind.
Saving the same content makes no new version, and definitions that the files leave out are kept.

A file changes a value only when the file's own value has changed since it was last applied. So what
someone has set, rolled back, paused or resumed meanwhile is kept, unless you give --force.
So is the deletion of a contact. Anything else that was deleted is brought back, and named.
A file is known by its base name, so give a hotfix a name of its own.`,
		Example: `
duly apply -f orders.yaml
duly apply -f definitions/ --dry-run
duly get target orders | sed 's|/close|/v2/close|' | duly apply -f -`,
		Args: arguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			set, err := interruptible(cmd.Context(), func() (*manifest.Set, error) { return a.loadManifests(paths) })
			if err != nil {
				return err
			}
			request := wire.Apply{Documents: set.Documents(), Files: set.Files(), DryRun: dryRun, Force: force}
			applied, err := a.client().Apply(cmd.Context(), request)
			if err != nil {
				return set.Locate(err)
			}
			err = a.print(applied, appliedTable(applied.Items))
			a.noteKept(applied.Items)
			if dryRun {
				a.notef("This was a dry run: nothing was saved.")
			}
			return err
		},
	}
	cmd.Flags().StringArrayVarP(&paths, "file", "f", nil, "the `PATH` of a file or a folder, or - for standard input; repeat it for more")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "check the definitions and show what would change, but save nothing")
	cmd.Flags().BoolVar(&force, "force", false, "make the files' values win over what someone has changed since they were last applied")
	a.encodingFlag(cmd)
	must(cmd.MarkFlagRequired("file"))
	must(cmd.MarkFlagFilename("file", "yaml", "yml", "json"))
	return cmd
}

func appliedTable(applied []wire.Applied) string {
	var t table
	anyKept := slices.ContainsFunc(applied, func(d wire.Applied) bool { return len(d.Kept) > 0 })
	t.add("KIND", "NAME", "VERSION", "EFFECT", "CHANGED", wordIf(anyKept, "KEPT, UNLIKE THE FILE"))
	for _, d := range applied {
		t.add(string(d.Kind), d.Name, number(d.Version), effectText(d), strings.Join(d.Fields, ", "), strings.Join(d.Kept, ", "))
	}
	return t.flush()
}

// effectText tells apart what the API's effect does not, since programs rely on its values.
func effectText(d wire.Applied) string {
	switch {
	case d.Effect == wire.Unchanged && len(d.Kept) > 0:
		return "kept"
	case d.Effect == wire.Created && d.Deletion != nil:
		return "brought back"
	}
	return string(d.Effect)
}

func (a *app) noteDeletion(d wire.Applied) {
	if d.Deletion == nil {
		return
	}
	outcome := "The file has brought it back. If it is to stay deleted, take it out of the file and delete it again."
	if d.Effect == wire.LeftDeleted {
		outcome = "It stays deleted, since the file's document has not changed. Take it out of the file, or add --force to bring it back."
	}
	a.notef("%s %s was deleted by %s at %s %s. %s",
		d.Kind, d.Name, d.Deletion.As.Label(d.Deletion.By), a.zone.short(d.Deletion.At), a.zone.String(), outcome)
}

// noteKept says where the result differs from the files, or from what someone had set.
func (a *app) noteKept(applied []wire.Applied) {
	for _, d := range applied {
		a.noteDeletion(d)
		if len(d.Kept) > 0 {
			a.notef("%s %s: kept %s as someone or another file has set it, since the file's own value has not changed. "+
				"To make the file win, add --force.",
				d.Kind, d.Name, strings.Join(d.Kept, ", "))
		}
		if len(d.Replaced) > 0 {
			a.notef("%s %s: replaced what someone had set in %s, since it does not fit what the file has changed.",
				d.Kind, d.Name, strings.Join(d.Replaced, ", "))
		}
		if len(d.Templated) > 0 {
			a.notef("%s %s: in %s, a {{ that was text now begins a template. If it is to stay text, write %s in the file.",
				d.Kind, d.Name, strings.Join(d.Templated, ", "), expr.EscapedBraces)
		}
		a.notePause(d.Kind, d.Name, d.Pause)
	}
}

func (a *app) loadManifests(paths []string) (*manifest.Set, error) {
	var all manifest.Set
	for _, path := range paths {
		set, err := a.loadManifest(path)
		if err != nil {
			return nil, err
		}
		all.Append(set)
	}
	return &all, nil
}

func (a *app) loadManifest(path string) (*manifest.Set, error) {
	if path == "-" {
		return manifest.ReadEncoded("stdin", a.stdin, a.fileEncoding())
	}
	return manifest.LoadEncoded(path, a.fileEncoding())
}
