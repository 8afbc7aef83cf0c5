package console

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

type versionsPage struct {
	// Header is that of the last version.
	wire.Header
	Deleted  bool
	Versions wire.List[wire.Definition]
	Changes  *difference
}

func showVersions(v *visit, kind wire.Kind) (err error) {
	var p versionsPage
	p.Versions, err = v.api.Versions(v.ctx, kind, v.name(), v.page())
	if err != nil {
		return err
	}
	p.Header, p.Deleted, err = v.lastVersion(kind)
	if err != nil {
		return err
	}
	asked := func(name string) int64 {
		version, _ := strconv.ParseInt(v.Value(name), 10, 64) // what is no number is as none
		return version
	}
	to := cmp.Or(asked("to"), p.Version)
	p.Changes, err = v.compareVersions(kind, cmp.Or(asked("from"), max(to-1, 1)), to)
	if err != nil {
		return err
	}
	return v.show("versions", v.name()+" · "+v.T("Versions"), p)
}

func (v *visit) lastVersion(kind wire.Kind) (last wire.Header, deleted bool, err error) {
	current, err := v.api.Definition(v.ctx, kind, v.name())
	if statusOf(err) != http.StatusNotFound {
		return current.Header, false, err
	}
	newest, err := v.api.Versions(v.ctx, kind, v.name(), wire.Page{Limit: 1})
	if err != nil {
		return last, false, err
	}
	return newest.Items[0].Header, true, nil
}

// rollBack does nothing if there is a version that the visitor has not seen.
func rollBack(v *visit, kind wire.Kind) error {
	version, _ := strconv.ParseInt(v.Value("version"), 10, 64)
	seen, _ := strconv.ParseInt(v.Value("seen"), 10, 64)
	rollback := wire.Rollback{Version: cmp.Or(version, -1)} // 0 would mean the one before
	_, err := v.api.Rollback(v.ctx, kind, v.name(), rollback, client.IfMatch(seen))
	if statusOf(err) == http.StatusPreconditionFailed {
		err = problem.Conflict("Someone else has changed this since you opened it, so nothing was saved.")
	}
	return v.done(err, v.Definition(kind, v.name(), "versions"), v.T("It is again as it was in version %d.", version))
}

// orVersions leads from the page of a definition that is deleted to its versions. Other errors pass.
func (v *visit) orVersions(err error) error {
	for _, kind := range wire.Kinds() {
		if statusOf(err) == http.StatusNotFound && v.r.Method == http.MethodGet && v.r.URL.Path == "/"+kind.Collection()+"/"+v.name() {
			if _, deleted, _ := v.lastVersion(kind); deleted {
				return v.redirect(v.Definition(kind, v.name(), "versions"))
			}
		}
	}
	return err
}
