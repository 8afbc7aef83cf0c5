package api

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/auth"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/web/admission"
	"github.com/duly-scheduler/duly/wire"
)

const defaultBodyBytes = 1 << 20

// operation is a declared one, with its defaults filled in.
type operation wire.OperationSpec

func withDefaults(declared wire.OperationSpec, reply reflect.Type) operation {
	op := operation(declared)
	if op.Statuses == nil {
		op.Statuses = []int{http.StatusOK}
	}
	op.BodyBytes = cmp.Or(op.BodyBytes, defaultBodyBytes)
	op.ListItems = cmp.Or(op.ListItems, wire.MaxListItems)
	op.LargeReply = op.LargeReply || isPage(reply)
	return op
}

func (op *operation) pattern() string { return op.Method + " " + op.Path }

type none = wire.None

// call is one authorized request.
type call struct {
	task.Caller
	identity auth.Identity
	// holder is whose share of the node the request counts against.
	holder  admission.Holder
	ctx     context.Context
	request *http.Request
	// name is the path's variable part.
	name      string
	ifVersion int64
	status    int
}

// created makes the reply 201 if it is true.
func (c *call) created(created bool) {
	if created {
		c.status = http.StatusCreated
	}
}

// route serves an operation with a query Q, a body B and a reply R.
func route[Q, B, R any](a *api, declared wire.Operation[Q, B, R], handle func(*call, Q, B) (R, error)) {
	op := withDefaults(wire.OperationSpec(declared), reflect.TypeFor[R]())
	a.describe(op, reflect.TypeFor[Q](), reflect.TypeFor[B](), reflect.TypeFor[R]())
	variable := pathVariable(op.Path)
	parameters := queryFields(reflect.TypeFor[Q]())

	serve := func(w http.ResponseWriter, r *http.Request) error {
		defer a.rooms.leave()
		if err := a.rooms.enter(); err != nil {
			return err
		}
		c, err := a.newCall(r, op, variable)
		if err != nil {
			return err
		}
		var query Q
		if err := decodeQuery(r.URL.RawQuery, parameters, &query); err != nil {
			return err
		}
		held := a.rooms.sharesOf(c.holder)
		defer held.release()
		data, err := held.admit(r, &op)
		if err != nil {
			return err
		}
		var body B
		if err := op.decode(data, &body); err != nil {
			return err
		}
		if err := a.refuseRestricted(c, &op, &body); err != nil {
			return err
		}
		reply, err := handle(c, query, body)
		if err != nil {
			return err
		}
		if err := a.withhold(c, query, body, &reply); err != nil {
			return err
		}
		encoded, err := encodeReply(reply)
		if err != nil {
			return err
		}
		if op.LargeReply || r.Method == http.MethodGet {
			if err := held.admitReply(r.Context(), len(encoded.body)); err != nil {
				return err
			}
		}
		encoded.send(w, c.status)
		return nil
	}
	a.mux.HandleFunc(op.pattern(), func(w http.ResponseWriter, r *http.Request) {
		if err := serve(w, r); err != nil {
			a.fail(w, r, err)
		}
	})
}

// decode takes an empty body for an empty object, so that the error names what is missing.
func (op *operation) decode(data []byte, body any) error {
	if len(data) == 0 {
		data = []byte("{}")
	}
	return strictjson.DecodeRequest(data, body, op.ListItems, people.Decoding)
}

func isPage(reply reflect.Type) bool {
	return strings.HasPrefix(reply.Name(), "List[")
}

func pathVariable(pattern string) string {
	_, rest, _ := strings.Cut(pattern, "{")
	name, _, _ := strings.Cut(rest, "}")
	return name
}

func (a *api) newCall(r *http.Request, op operation, variable string) (*call, error) {
	identity, err := a.identify(r, &op)
	if err != nil {
		return nil, err
	}
	c := &call{
		Caller: task.Caller{Actor: actorOf(r, identity, op.Right), Traceparent: traceparent(r.Header.Get("Traceparent"))},
		holder: admission.Holder{Namespace: identity.Namespace, Name: identity.Signature()},
		ctx:    i18n.WithReader(r.Context(), readerOf(r)), identity: identity, request: r, status: op.Statuses[0],
	}
	c.name, err = pathValue(r, variable)
	if err != nil {
		return nil, err
	}
	if err := op.checkPath(c); err != nil {
		return nil, err
	}
	if op.Conditional {
		c.ifVersion, err = ifMatch(r.Header.Get("If-Match"))
	}
	return c, err
}

func bearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

func namespaceOf(r *http.Request) string {
	return cmp.Or(r.Header.Get(wire.NamespaceHeader), wire.DefaultNamespace)
}

func (a *api) authorize(r *http.Request, right wire.Right) (audit.Actor, error) {
	identity, err := a.Auth.Authorize(r.Context(), bearerToken(r), namespaceOf(r), right)
	return actorOf(r, identity, right), err
}

func actorOf(r *http.Request, identity auth.Identity, right wire.Right) audit.Actor {
	namespace := namespaceOf(r)
	if right == wire.RightOwn {
		namespace = wire.DefaultNamespace
	}
	return audit.Actor{
		Namespace: namespace, Name: identity.Name, As: identity.As, Limited: identity.Role != wire.Admin, Scope: identity.Scope,
	}
}
