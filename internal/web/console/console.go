// Package console serves the web pages. It reaches the features only through the API, in process and with the visitor's own session,
// so it can do nothing that the API would refuse.
package console

import (
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/auth"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/web/admission"
)

const maxFormBytes = 2 << 20

// Config is what the console works with.
type Config struct {
	// API also gets every request that is not for the console.
	API  http.Handler
	Auth *auth.Service
	SignIn
	// PublicURL is where people reach the server.
	PublicURL string
	Log       *slog.Logger
}

type console struct {
	Config
	mux     *http.ServeMux
	origins *http.CrossOriginProtection
	// room is for forms, uploads and downloads. The calls that they lead to count against the API's rooms.
	room *admission.Room
}

// New returns the handler of the console's paths, and of the API's.
func New(config Config) http.Handler {
	c := &console{Config: config, mux: http.NewServeMux(), origins: trusting(config.PublicURL), room: admission.NewByteRoom()}
	c.routeAssets()
	c.routePreferences()
	c.routeSignIn()
	c.routeOverview()
	c.routeTasks()
	c.routeAttention()
	c.routeSchedules()
	c.routeReminders()
	c.routeImports()
	c.routeScans()
	c.routeDefinitions()
	c.routeEditor()
	c.routeAccess()
	c.routeDownloads()
	return c
}

func (c *console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !strings.HasPrefix(r.URL.Path, "/v1/") {
		if _, pattern := c.mux.Handler(r); pattern != "" {
			protect(w.Header())
			c.mux.ServeHTTP(w, r)
			return
		}
		if isLostVisitor(r) {
			protect(w.Header())
			v := c.newVisit(w, r)
			v.fail(problem.NotFound("There is no page at this address."))
			return
		}
	}
	c.API.ServeHTTP(w, r)
}

// isLostVisitor reports that a browser asks for a page which is neither the console's nor one of the API's few.
func isLostVisitor(r *http.Request) bool {
	section, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	wantsPage := r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), "text/html")
	isForAPI := slices.Contains(apiSections, section) || strings.HasPrefix(section, "openapi")
	return wantsPage && !isForAPI
}

var apiSections = []string{"r", "healthz", "readyz", "metrics", "debug"}

// handle serves a page, or a form's post, to someone who has signed in.
func (c *console) handle(pattern string, serve func(*visit) error) {
	c.handleVisit(pattern, func(v *visit) error {
		if signedIn, err := v.identify(); err != nil {
			return err
		} else if !signedIn {
			return v.askToSignIn()
		}
		v.share = c.room.Share(admission.Holder{Namespace: v.Who.Namespace, Name: v.Who.Signature()})
		defer v.share.Release()
		if err := v.readForm(maxFormBytes); err != nil {
			return err
		}
		return v.orVersions(serve(v))
	})
}

// handleOpen serves one to anyone. A stranger has no share of the node, so the form must be small.
func (c *console) handleOpen(pattern string, serve func(*visit) error) {
	c.handleVisit(pattern, func(v *visit) error {
		if err := v.readForm(admission.SmallBytes); err != nil {
			return err
		}
		return serve(v)
	})
}

func (c *console) handleVisit(pattern string, serve func(*visit) error) {
	c.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		v := c.newVisit(w, r)
		err := v.checkRequest()
		if err == nil {
			err = serve(v)
		}
		if err != nil {
			v.fail(err)
		}
	})
}
