package cli

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/wire"
)

const (
	exitOK = iota
	exitFailure
	exitUsage
)

const packagedToken = "If the server runs as the user duly, as the Debian package's does, " +
	"this prints its token: sudo -u duly duly token show"

// failure is an error from a command's work. Any other comes from cobra, and is about the call.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

type usageError struct{ error }

// usageErrorf reports a wrong call, which exits with status 2.
func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// exit tells the user what went wrong, if anything, and returns the exit status.
func (a *app) exit(cmd *cobra.Command, err error) int {
	if err == nil {
		return exitOK
	}
	_, failed := errors.AsType[failure](err)
	if _, wrongCall := errors.AsType[usageError](err); wrongCall || !failed {
		a.notef("duly: %s", err)
		a.notef("Run '%s --help' for its usage and examples.", cmd.CommandPath())
		return exitUsage
	}
	for line := range strings.SplitSeq(inPlainWords(cmd.Context(), err), "\n") {
		a.notef("duly: %s", line)
	}
	for line := range strings.Lines(a.advise(err)) {
		a.notef("%s", strings.TrimSpace(line))
	}
	return exitFailure
}

// inPlainWords rewords what Go says of a command that a signal has ended.
func inPlainWords(ctx context.Context, err error) string {
	if ctx.Err() == nil {
		return err.Error()
	}
	return strings.NewReplacer(ctx.Err().Error(), "interrupted", context.Cause(ctx).Error(), "interrupted").Replace(err.Error())
}

// advise gives the remedy where only the command line knows it.
func (a *app) advise(err error) string {
	if p, ok := errors.AsType[*wire.Problem](err); ok && p.Status == http.StatusUnauthorized {
		if a.findToken() == "" {
			return "No token was given, and none is saved for this server. Set DULY_TOKEN or --token.\n" + packagedToken
		}
		return "Check DULY_TOKEN and --token. Without either, duly uses the token that your own server saved."
	}
	request, ok := errors.AsType[*url.Error](err)
	if !ok {
		return ""
	}
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); unknown {
		return "Add the authority of the server's certificate to this system's, or on Linux set SSL_CERT_FILE to its PEM file."
	}
	if op, ok := errors.AsType[*net.OpError](request); ok && op.Op == "proxyconnect" {
		return "The proxy in HTTPS_PROXY or HTTP_PROXY does not answer. Check it, or list the server's host in NO_PROXY."
	}
	if op, ok := errors.AsType[*net.OpError](request); ok && op.Op == "dial" && !errors.Is(err, context.Canceled) {
		return "No server answers there. Start one with 'duly serve' or 'duly demo', or set DULY_URL to the address of yours."
	}
	if request.Op != "Get" && request.Op != "parse" {
		return "The server may have acted on the request. Check before you repeat it."
	}
	return ""
}
