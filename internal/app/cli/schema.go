package cli

import (
	"bytes"
	stdjson "encoding/json"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/app/server"
	"github.com/duly-scheduler/duly/wire"
)

func schemaCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "schema [KIND]",
		Short: "Print the JSON Schema of a kind of definition",
		Long: `Print the JSON Schema of a kind of definition. Without a KIND, the schema takes any of them.

Editors that use the YAML language server check and complete a file that starts with:

  # yaml-language-server: $schema=duly.schema.json`,
		Example: `
duly schema target
duly schema > duly.schema.json`,
		Args:              arguments,
		ValidArgsFunction: firstArgument(completeKinds()),
		RunE: func(_ *cobra.Command, args []string) error {
			kinds := wire.Kinds()
			if len(args) > 0 {
				kind, err := parseKind(args[0])
				if err != nil {
					return err
				}
				kinds = []wire.Kind{kind}
			}
			var schemas []stdjson.RawMessage
			for _, kind := range kinds {
				schema, err := server.Schema(kind)
				if err != nil {
					return err
				}
				schemas = append(schemas, schema)
			}
			text, err := anyOf(kinds, schemas)
			if err != nil {
				return err
			}
			return a.write(text)
		},
	}
}

// anyOf returns, indented, a schema that takes what any of the given ones does.
func anyOf(kinds []wire.Kind, schemas []stdjson.RawMessage) (string, error) {
	var schema any = schemas[0]
	if len(schemas) > 1 {
		// With an $id of its own, each keeps finding its references under its own $defs.
		for i, kind := range kinds {
			schemas[i] = fmt.Appendf(nil, `{"$id":%q,%s`, kind, bytes.TrimPrefix(schemas[i], []byte("{")))
		}
		schema = struct {
			AnyOf []stdjson.RawMessage `json:"anyOf"`
		}{schemas}
	}
	out, err := json.Marshal(schema, jsontext.WithIndent("  "))
	return string(out) + "\n", err
}
