package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/manifest"
	"github.com/duly-scheduler/duly/wire"
)

const noDefinitions = "There are none. Write one in a YAML file and save it with: duly apply -f FILE ('duly apply --help' has an example)"

// statusField holds how a definition is faring, which is no part of any version.
const statusField = "status"

// serverFields are the fields of a definition that the server sets, and that an export leaves out.
var serverFields = []string{"version", "updated_at", "updated_by", "updated_as", statusField}

func getCommand(a *app) *cobra.Command {
	var export bool
	cmd := &cobra.Command{
		Use:   "get [KIND [NAME]]",
		Short: "List definitions, or show one as YAML",
		Long: `List definitions, or show one as YAML.

Secrets are shown as ` + wire.Masked + `. Applying that to the same server keeps them.`,
		Example: `
duly get
duly get targets
duly get schedules
duly get target orders
duly get --yaml > definitions.yaml`,
		Args:              arguments,
		ValidArgsFunction: a.completeKindAndName,
	}
	paging := pagingFlags(cmd)
	cmd.Flags().BoolVar(&export, "yaml", false, "print all of them as YAML, without versions, ready for duly apply")
	a.zoneFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		switch {
		case export && a.json:
			return usageErrorf("give --yaml or --json, not both")
		case anyGiven(cmd, "limit", "cursor") && (export || len(args) != 1):
			return usageErrorf("--limit and --cursor are for the table of one KIND")
		}
		var kind wire.Kind
		fetch := a.allDefinitions
		if len(args) > 0 {
			kind, err = parseKind(args[0])
			if err != nil {
				return err
			}
			if len(args) == 2 {
				return a.printDefinition(cmd.Context(), kind, args[1], export)
			}
			fetch = a.definitionsOf(kind)
		}
		if export {
			return a.exportDefinitions(cmd.Context(), fetch)
		}
		list := definitionTable(kind, a.zone)
		list.fetch = fetch
		return list.print(cmd.Context(), a, *paging)
	}
	return cmd
}

func (a *app) definitionsOf(kind wire.Kind) pager[wire.Definition] {
	return func(ctx context.Context, page wire.Page) (wire.List[wire.Definition], error) {
		return a.client().Definitions(ctx, kind, page)
	}
}

// allDefinitions returns the definitions of every kind as one page.
func (a *app) allDefinitions(ctx context.Context, _ wire.Page) (wire.List[wire.Definition], error) {
	var all wire.List[wire.Definition]
	for _, kind := range wire.Kinds() {
		for definition, err := range client.All(ctx, a.definitionsOf(kind)) {
			if err != nil {
				return all, err
			}
			all.Items = append(all.Items, definition)
		}
	}
	return all, nil
}

func (a *app) printDefinition(ctx context.Context, kind wire.Kind, name string, export bool) error {
	definition, err := a.client().Definition(ctx, kind, name)
	if err != nil {
		return err
	}
	without := []string{statusField}
	if export {
		without = serverFields
	}
	text, err := manifest.YAML(definition.Document, without...)
	if err != nil {
		return err
	}
	return a.print(definition, string(text))
}

// exportDefinitions prints nothing unless it has everything, since half an export looks like a whole one.
func (a *app) exportDefinitions(ctx context.Context, fetch pager[wire.Definition]) error {
	var documents []string
	for definition, err := range client.All(ctx, fetch) {
		if err != nil {
			return err
		}
		text, err := manifest.YAML(definition.Document, serverFields...)
		if err != nil {
			return err
		}
		documents = append(documents, string(text))
	}
	if len(documents) == 0 {
		a.notef("%s", noDefinitions)
	}
	text := strings.Join(documents, "---\n")
	if strings.Contains(text, wire.Masked) {
		a.notef("Secrets are masked. Before you apply this anywhere else, replace each %s with the value, or with ${secret.NAME}.",
			wire.Masked)
	}
	return a.write(text)
}
