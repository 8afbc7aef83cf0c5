package reminder

import (
	"fmt"
	"math"
	"net/url"
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/feature/workdays"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/schema"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// PolicyKind is the catalog's kind for policies.
type PolicyKind struct{ Targets target.Kind }

// guardPart is the part of a policy that may hold secrets.
type guardPart struct {
	Guard *target.GuardSpec `json:"guard"`
}

// Check is part of catalog.Kind.
func (k PolicyKind) Check(namespace string, document, previous []byte) ([]byte, []catalog.Reference, error) {
	p := compilePolicy(&catalog.Definition{Namespace: namespace, Document: document})
	if p.unusable != nil {
		return nil, nil, p.unusable
	}
	if err := k.checkGuard(p, previous); err != nil {
		return nil, nil, err
	}
	references := workdays.ReferTo("calendar", p.Calendar)
	references = append(references, p.Guard.References()...)
	via := func(field, name string) {
		if name != "" {
			references = append(references, catalog.Reference{Field: field, Key: catalog.Key{Kind: wire.KindTarget, Name: name}})
		}
	}
	via("via", p.Via)
	for i, s := range p.Steps {
		via(fmt.Sprintf("steps[%d].via", i), s.Via)
	}
	if p.Fallback != nil {
		via("fallback.via", p.Fallback.Via)
	}
	checked, err := strictjson.Merge(p.Spec)
	return checked, references, err
}

// DependsOn implements catalog.Dependant.
func (PolicyKind) DependsOn() wire.Kind { return wire.KindSource }

// Fits implements catalog.Dependant.
func (PolicyKind) Fits(_ *store.Tx, d, referent *catalog.Definition) error {
	return catalog.CheckReferences(compilePolicy(d).Guard.References(), referent)
}

// checkGuard checks a policy's guard. An editor may change a policy but see no secret,
// so it must be impossible to have a secret sent to an address of their own.
func (k PolicyKind) checkGuard(p *policy, previous []byte) error {
	if p.Guard == nil {
		return nil
	}
	given, err := strictjson.Merge(p.Guard)
	if err != nil {
		return err
	}
	if text := string(given); strings.Count(text, "${secret.") != strings.Count(text, "${secret.GUARD") {
		return problem.Field("guard", "may name only secrets whose names begin with GUARD, since editors can change a policy; "+
			"rename the secret")
	}
	if p.Guard.Proxy != "" && !guardSecret.MatchString(string(p.Guard.Proxy)) {
		return problem.Field("guard.proxy", "must be a secret such as ${secret.GUARD_PROXY}, since editors can change a policy "+
			"and may not choose the server's way out; put the proxy's URL, or none, in that secret")
	}
	if err := secret.Unmask(&guardPart{p.Guard}, &guardPart{guardWithSamePeer(previous, p.Guard)}); err != nil {
		return err
	}
	if err := p.Guard.CheckUnused(); err != nil {
		return err
	}
	guard, err := k.Targets.OpenGuard(p.Namespace, *p.Guard)
	if err != nil {
		return err
	}
	return guard.BindsOnly("reminder", "to", "due_at", "title", "url", "data", "task_id", "now")
}

// guardWithSamePeer returns the guard of a policy's previous document if that had the same peer, and otherwise nil.
// Only then may masked secrets keep their saved values.
func guardWithSamePeer(previous []byte, guard *target.GuardSpec) *target.GuardSpec {
	var before Spec
	if err := strictjson.Decode(previous, &before); err != nil {
		return nil
	}
	if before.Guard == nil || peerOf(before.Guard) != peerOf(guard) {
		return nil
	}
	return before.Guard
}

var guardSecret = regexp.MustCompile(`^\$\{secret\.GUARD\w*\}$`)

// peer is all that decides who can read a guard's requests.
type peer struct{ origin, proxy, ca, serverName string }

func peerOf(guard *target.GuardSpec) peer {
	p := peer{origin: origin(guard.URL), proxy: string(guard.Proxy)}
	if guard.TLS != nil {
		p.ca = guard.TLS.CA
		p.serverName = guard.TLS.ServerName
	}
	return p
}

func origin(address secret.URL) string {
	if parsed, err := url.Parse(string(address)); err == nil {
		return parsed.Scheme + "://" + parsed.Host
	}
	return string(address)
}

// Show is part of catalog.Kind.
func (PolicyKind) Show(document []byte) ([]byte, error) {
	var spec Spec
	if err := strictjson.Decode(document, &spec); err != nil {
		return nil, err
	}
	secret.Mask(&guardPart{spec.Guard})
	return strictjson.Merge(spec)
}

// Applied refuses to delete a policy whose steps are waiting. An edit leaves reminders as they were planned.
func (PolicyKind) Applied(tx *store.Tx, before, after *catalog.Definition) error {
	if after != nil {
		return nil
	}
	open, _, err := ledger.OwnerTotals(tx, before.ID, math.MinInt64/2, math.MaxInt64/2)
	if err != nil {
		return err
	}
	if open > 0 {
		return problem.Conflict("Policy %s still has %d steps waiting; let them finish, "+
			"or withdraw them with: duly task cancel --policy %s", problem.Quote(before.Name), open, before.Name)
	}
	return nil
}

// Schema is part of catalog.Kind.
func (PolicyKind) Schema(registry schema.Registry, header map[string]*schema.Schema) *schema.Schema {
	return catalog.StructSchema[Spec](registry, header)
}
