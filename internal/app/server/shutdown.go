package server

import (
	"context"
	"errors"
	"net/http"
	"time"
)

const (
	// requestsEndWithin is how long a shutdown waits for callers' requests.
	requestsEndWithin = 20 * time.Second
	// windUpWithin is how long a shutdown may go on after its drain. Only a store or a connection that hangs takes so long.
	windUpWithin = 50 * time.Second
)

var errStopOverdue = errors.New("stopped without waiting any longer for the store; the node that takes over settles what this " +
	"one had claimed")

// LongestShutdown is the most time that passes between the signal to stop and the end of Run.
func LongestShutdown(drain time.Duration) time.Duration { return drain + windUpWithin }

type runningLoops struct{ stopRenewing, stopUpkeep, stopWatching func() }

// waitForStop gives up on a stop that is overdue, so that a service manager never has to kill the node.
func waitForStop(stop func() error, overdue <-chan time.Time) error {
	stopped := make(chan error, 1)
	go func() { stopped <- stop() }()
	select {
	case err := <-stopped:
		return err
	case <-overdue:
		return errStopOverdue
	}
}

// stop finishes the requests and sends under way, and leaves the cluster.
func (s *Server) stop(ctx context.Context, web *http.Server, drain time.Duration, loops runningLoops) (err error) {
	log := s.config.Log
	interrupt := time.AfterFunc(drain, func() {
		log.Warn("interrupting the sends that are still under way; --drain sets how long they are given")
		s.member.Interrupt()
	})
	defer interrupt.Stop()
	loops.stopWatching()
	s.scans.Stop()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		s.dispatch.Drain()
	}()
	ending, cancel := context.WithTimeout(ctx, requestsEndWithin)
	defer cancel()
	if web.Shutdown(ending) != nil {
		err = web.Close()
	}
	loops.stopUpkeep()
	s.alerts.Wait()
	<-drained
	s.pool.Close()
	loops.stopRenewing()
	if leaveErr := s.member.Leave(ctx); leaveErr != nil {
		log.Warn("the lease could not be given up, and will run out instead", "error", leaveErr)
	}
	log.Info("stopped")
	return errors.Join(err, s.db.Close())
}
