package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/wire"
)

func tokenCommand(a *app) *cobra.Command {
	return group("token", "Create, list and revoke tokens", `
duly token create shop --role producer
duly token list
export DULY_TOKEN=$(duly token show)`,
		tokenCreateCommand(a), tokenListCommand(a), tokenRevokeCommand(a), tokenShowCommand(a))
}

func tokenCreateCommand(a *app) *cobra.Command {
	var wanted wire.NewToken
	cmd := &cobra.Command{
		Use:     "create NAME",
		Aliases: []string{"add"},
		Short:   "Make a token, and print it once",
		Long: `Make a token, and print it once. The audit log and each task's history show its NAME.

  viewer     reads
  producer   reads, and makes and edits tasks
  editor     reads, and changes the definitions that are meant for operations staff
  operator   does all of those, and replays, resolves and pauses
  admin      also edits the other definitions, tokens and users

With --target or --policy it reaches only the tasks of those targets, and the reminders of those policies.`,
		Example: `
duly token create shop --role producer --target close-order --policy coupon
duly token create billing-admin --role admin --namespace billing > billing.token`,
		Args: arguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			wanted.Name = args[0]
			token, err := a.client().CreateToken(cmd.Context(), wanted)
			if err != nil {
				return err
			}
			a.notef("Made the %s token %q, with the id %s. Keep it now: it is not shown again.", token.Role, token.Name, token.ID)
			return a.print(token, linef("%s", token.Token))
		},
	}
	choiceFlag(cmd, &wanted.Role, "role", "the token's `ROLE`", wire.Roles())
	a.scopeFlag(cmd, wire.KindTarget, &wanted.Targets, "reach only the tasks of the target `NAME`; give it again for another")
	a.scopeFlag(cmd, wire.KindPolicy, &wanted.Policies, "reach only the reminders of the policy `NAME`; give it again for another")
	must(cmd.MarkFlagRequired("role"))
	return cmd
}

// scopeFlag refuses an empty value: an unset shell variable would otherwise make a token without a scope.
func (a *app) scopeFlag(cmd *cobra.Command, kind wire.Kind, into *[]string, usage string) {
	name := strings.ToLower(string(kind))
	cmd.Flags().Var(setter(func(value string) error {
		if value == "" {
			return errors.New("it is empty; name a " + name)
		}
		*into = append(*into, strings.Split(value, ",")...)
		return nil
	}), name, usage)
	completeFlag(cmd, name, a.completeNames(kind))
}

func scopeText(t wire.Token) string {
	given := joinGiven("; ", prefixed("targets: ", strings.Join(t.Targets, ", ")), prefixed("policies: ", strings.Join(t.Policies, ", ")))
	return cmp.Or(given, "everything")
}

func tokenListCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the namespace's tokens", Example: "duly token list", Args: arguments}
	paging := pagingFlags(cmd)
	a.zoneFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return listing[wire.Token]{
			fetch:   a.client().Tokens,
			columns: []string{"ID", "NAME", "ROLE", "SCOPE", a.zone.heading("CREATED"), "BY"},
			row: func(t wire.Token) []string {
				return []string{t.ID, t.Name, string(t.Role), scopeText(t), a.zone.short(t.CreatedAt), t.CreatedAs.Label(t.CreatedBy)}
			},
			empty: "This namespace has no tokens. Make one with: duly token create NAME --role producer",
		}.print(cmd.Context(), a, *paging)
	}
	return cmd
}

func tokenRevokeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "revoke ID|NAME",
		Short:   "End a token, given its id or a name that no other has",
		Example: "duly token revoke shop",
		Args:    arguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.client().RevokeToken(cmd.Context(), args[0]); err != nil {
				return err
			}
			return a.print(struct {
				Revoked string `json:"revoked"`
			}{args[0]}, linef("Token %s is revoked.", args[0]))
		},
	}
}

func tokenShowCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "show",
		Short:   "Print the token that this command line would use",
		Example: "export DULY_TOKEN=$(duly token show)",
		Args:    arguments,
		RunE: func(*cobra.Command, []string) error {
			token := a.findToken()
			if token == "" {
				return errors.New("no token is saved for this server; start one with 'duly serve', " +
					"or set DULY_URL to the address of one that you started\n" + packagedToken)
			}
			return a.print(struct {
				Token string `json:"token"`
			}{token}, linef("%s", token))
		},
	}
}

func namespaceCommand(a *app) *cobra.Command {
	return group("namespace", "Manage namespaces, which keep teams apart, and their default language and zone", `
duly namespace create billing
duly namespace list
duly namespace set --language zh --zone Asia/Shanghai`,
		namespaceCreateCommand(a), namespaceListCommand(a), namespaceShowCommand(a), namespaceSetCommand(a))
}

func namespaceCreateCommand(a *app) *cobra.Command {
	var wanted wire.NewNamespace
	cmd := &cobra.Command{
		Use:     "create NAME",
		Aliases: []string{"add"},
		Short:   "Make a namespace, as an admin of the default one",
		Example: "duly namespace create billing --language zh --zone Asia/Shanghai",
		Args:    arguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			wanted.Name = args[0]
			namespace, err := a.client().CreateNamespace(cmd.Context(), wanted)
			if err != nil {
				return err
			}
			return a.print(namespace, linef(
				"Namespace %[1]s is ready. Make its first token with: duly token create NAME --role admin --namespace %[1]s",
				namespace.Name))
		},
	}
	choiceFlag(cmd, &wanted.Language, "language", "its default `LANGUAGE`", []string{"en", "zh"})
	textFlag(cmd, &wanted.Zone, "zone", "its default IANA `ZONE`")
	return cmd
}

func namespaceListCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the namespaces", Example: "duly namespace list", Args: arguments}
	paging := pagingFlags(cmd)
	a.zoneFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return listing[wire.Namespace]{
			fetch:   a.client().Namespaces,
			columns: []string{"NAME", a.zone.heading("CREATED"), "LANGUAGE", "ZONE"},
			row: func(n wire.Namespace) []string {
				return []string{n.Name, a.zone.short(n.CreatedAt), n.Language, n.Zone}
			},
			empty: "There are no more namespaces. Make one with: duly namespace create NAME",
		}.print(cmd.Context(), a, *paging)
	}
	return cmd
}
