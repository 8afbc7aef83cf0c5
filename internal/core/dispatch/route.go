package dispatch

import (
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// route is a lane's connection to one version of its target, or the reason why it has none.
type route struct {
	target     *target.Target
	connection *target.Connection
	err        error
	checkedAt  time.Time
	users      sync.WaitGroup
}

// reroute makes sure that the lane's route leads to this version of the target, with its secrets as they are now.
func (l *lane) reroute(t *target.Target) {
	if t.Deleted {
		l.closeRoute()
		return
	}
	old := l.route
	usable := old != nil && old.target.SameGeneration(t.Definition) && old.err == nil
	if usable && time.Since(old.checkedAt) < secret.RereadAfter {
		return
	}
	connection, err := l.Kind.Connect(t)
	if usable && err != nil {
		// A secret's file is often missing for a moment while it is being replaced, so the old connection stays.
		old.checkedAt = time.Now()
		return
	}
	if usable && connection.SameSecrets(old.connection) {
		old.checkedAt = time.Now()
		connection.Close()
		return
	}
	l.closeRoute()
	l.route = &route{target: t, connection: connection, err: err, checkedAt: time.Now()}
}

// closeRoute closes the lane's connection in the background, once the jobs that use it have finished.
func (l *lane) closeRoute() {
	if old := l.route; old != nil && old.err == nil {
		l.running.Go(func() {
			old.users.Wait()
			old.connection.Close()
		})
	}
	l.route = nil
}
