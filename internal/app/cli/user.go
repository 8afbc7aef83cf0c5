package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/duly-scheduler/duly/internal/lib/textfile"
	"github.com/duly-scheduler/duly/wire"
)

const passwordHelp = "At a terminal it asks for the password. Otherwise that is the one line of standard input."

func userCommand(a *app) *cobra.Command {
	return group("user", "Manage who signs in to the console", `
duly user link
duly user add lin --role operator
duly user list`,
		userLinkCommand(a), userAddCommand(a), userListCommand(a), userRoleCommand(a), userPasswordCommand(a), userDeleteCommand(a))
}

func userLinkCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "link", Short: "Print a link that signs one browser in as an admin", Example: "duly user link", Args: arguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			link, err := a.client().CreateSignInLink(cmd.Context())
			if err != nil {
				return err
			}
			a.notef("Open this in a browser. It works once, until %s.", a.zone.full(link.ExpiresAt))
			return a.print(link, linef("%s", link.URL))
		},
	}
}

func userAddCommand(a *app) *cobra.Command {
	var request wire.NewUser
	cmd := &cobra.Command{
		Use:     "add NAME",
		Aliases: []string{"create"},
		Short:   "Make a user",
		Long:    "Make a user. " + passwordHelp + "\n'duly token create --help' describes the roles.",
		Example: `
duly user add lin --role operator
duly user add wu --role editor --namespace billing < password.txt
duly user add ada@example.com --role admin --sso`,
		Args: arguments,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			request.Name = args[0]
			if !request.SSO {
				request.Password, err = a.readPassword(cmd.Context())
				if err != nil {
					return err
				}
			}
			user, err := a.client().CreateUser(cmd.Context(), request)
			if err != nil {
				return err
			}
			return a.print(user, linef("User %s can now sign in, with the role %s.", user.Name, user.Role))
		},
	}
	choiceFlag(cmd, &request.Role, "role", "the user's `ROLE`", wire.Roles())
	must(cmd.MarkFlagRequired("role"))
	cmd.Flags().BoolVar(&request.SSO, "sso", false, "no password: NAME is an email address, which the OpenID Connect provider vouches for")
	return cmd
}

func userListCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the namespace's users", Example: "duly user list", Args: arguments}
	paging := pagingFlags(cmd)
	a.zoneFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return listing[wire.User]{
			fetch:   a.client().Users,
			columns: []string{"NAME", "ROLE", "SIGNS IN BY", a.zone.heading("LAST SIGNED IN")},
			row: func(u wire.User) []string {
				last := "never"
				if !u.SignedInAt.IsZero() {
					last = a.zone.short(u.SignedInAt)
				}
				return []string{u.Name, string(u.Role), cmp.Or(wordIf(u.SSO, "sso"), "password"), last}
			},
			empty: "This namespace has no users. Make one with: duly user add NAME --role admin",
		}.print(cmd.Context(), a, *paging)
	}
	return cmd
}

func userRoleCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "role NAME ROLE", Short: "Change a user's role, which holds at once", Example: "duly user role lin viewer", Args: arguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			user, err := a.client().EditUser(cmd.Context(), args[0], wire.UserEdit{Role: wire.Role(args[1])})
			if err != nil {
				return err
			}
			return a.print(user, linef("User %s has the role %s.", user.Name, user.Role))
		},
	}
}

func userPasswordCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "password NAME",
		Short:   "Set a user's password, and end their sessions",
		Long:    "Set a user's password, and end their sessions.\n" + passwordHelp,
		Example: "duly user password lin",
		Args:    arguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			password, err := a.readPassword(cmd.Context())
			if err != nil {
				return err
			}
			user, err := a.client().EditUser(cmd.Context(), args[0], wire.UserEdit{Password: password})
			if err != nil {
				return err
			}
			return a.print(user, linef("User %s has a new password, and is signed out everywhere.", user.Name))
		},
	}
}

func userDeleteCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "delete NAME", Short: "Delete a user, and end their sessions", Example: "duly user delete lin", Args: arguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.client().DeleteUser(cmd.Context(), args[0]); err != nil {
				return err
			}
			return a.print(struct {
				Deleted string `json:"deleted"`
			}{args[0]}, linef("User %s is deleted. Any tokens that they made still work; see them with: duly token list", args[0]))
		},
	}
}

// readPassword never takes an argument, which other users and the shell's history would see.
func (a *app) readPassword(ctx context.Context) (password string, err error) {
	if file, ok := a.stdin.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		password, err = a.askPassword(ctx, int(file.Fd()))
	} else {
		var data []byte
		data, err = interruptible(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(a.stdin, 4<<10)) })
		password = textfile.Secret(data)
	}
	if err == nil && (password == "" || strings.ContainsAny(password, "\r\n")) {
		err = errors.New("the password must be one line; type it when asked, or send it to standard input")
	}
	return password, err
}

func (a *app) askPassword(ctx context.Context, terminal int) (string, error) {
	state, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(terminal, state) }() // or Ctrl-C would leave the echo off
	var typed [2][]byte
	for i, prompt := range []string{"Password: ", "The same again: "} {
		_, _ = fmt.Fprint(a.stderr, prompt)
		typed[i], err = interruptible(ctx, func() ([]byte, error) { return term.ReadPassword(terminal) })
		_, _ = fmt.Fprintln(a.stderr)
		if err != nil {
			return "", err
		}
	}
	if string(typed[0]) != string(typed[1]) {
		return "", errors.New("the two passwords differ, so nothing was changed; try again")
	}
	return string(typed[0]), nil
}
