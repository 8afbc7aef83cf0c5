package cli

import (
	"context"
	stdjson "encoding/json"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/core/parameter"
	"github.com/duly-scheduler/duly/wire"
)

func parameterCommand(a *app) *cobra.Command {
	set := &cobra.Command{
		Use:   "set NAME [KEY=]VALUE...",
		Short: "Change some of a parameter's values, within its bounds",
		Long: `Change some of a parameter's values, within its bounds. A VALUE without a KEY is the default.

The other values stay as they are. If someone else changes the parameter at the same moment, nothing is saved.`,
		Example: `
duly parameter set order_timeout 45m
duly parameter set order_timeout flash=10m presale=3h`,
		ValidArgsFunction: firstArgument(a.completeNames(wire.KindParameter)),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 || slices.Contains(args, "") {
				return usageErrorf("give a NAME and at least one VALUE or KEY=VALUE, none of them empty")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			values, err := readAssignments(args[1:])
			if err != nil {
				return err
			}
			return a.setParameter(cmd.Context(), args[0], values)
		},
	}
	return group("parameter", "Change a parameter's values", `
duly get parameters
duly parameter set order_timeout flash=10m`, set)
}

func readAssignments(args []string) (map[string]string, error) {
	values := map[string]string{}
	for _, arg := range args {
		key, value, keyed := strings.Cut(arg, "=")
		if !keyed {
			key, value = "default", arg
		}
		if _, taken := values[key]; taken {
			return nil, usageErrorf("the key %q is given twice; write the others as KEY=VALUE", key)
		}
		values[key] = value
	}
	return values, nil
}

func (a *app) setParameter(ctx context.Context, name string, values map[string]string) error {
	current, err := a.client().Definition(ctx, wire.KindParameter, name)
	if err != nil {
		return err
	}
	p := fieldsOf[parameter.Spec](current)
	fields := ownFields(current)
	all := map[string]any{}
	for key, value := range p.Values {
		all[key] = value
	}
	for key, value := range values {
		// What is no JSON goes as text, for the server to say what it must be.
		all[key] = value
		if p.Type != "text" && p.Type != "duration" && jsontext.Value(value).IsValid() {
			all[key] = stdjson.RawMessage(value)
		}
	}
	fields["values"], err = json.Marshal(all, json.Deterministic(true))
	if err != nil {
		return err
	}
	document, err := json.Marshal(fields, json.Deterministic(true))
	if err != nil {
		return err
	}
	saved, err := a.client().SaveDefinition(ctx, wire.KindParameter, name, document, client.IfMatch(current.Version))
	if err != nil {
		return err
	}
	if saved.Version == current.Version {
		return a.print(saved, linef("Parameter %s already has %s.", name, pairs(values)))
	}
	return a.print(saved, linef("Parameter %s now has %s, at version %d.", name, pairs(values), saved.Version))
}
