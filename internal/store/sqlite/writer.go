package sqlite

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/store"
)

// A group takes no more members once it has reached either cap, so that what is due never waits long for its claim.
const (
	groupBytes = 4 << 20
	groupTime  = 5 * time.Millisecond
)

const checkpointGap = 60 * time.Millisecond

// groupWriter runs all of SQLite's writes. Those that wait together share one transaction, and so one sync.
type groupWriter struct {
	conn     *session
	queues   [store.Renewal + 1]chan *write
	stopping chan struct{}
	written  chan struct{}
	loops    sync.WaitGroup
}

type write struct {
	class store.Class
	work  *store.Work
	err   error
	done  chan struct{}
}

func startGroupWriter(conn, checkpointing *session) *groupWriter {
	w := &groupWriter{conn: conn, stopping: make(chan struct{}), written: make(chan struct{}, 1)}
	for class := range w.queues {
		w.queues[class] = make(chan *write)
	}
	w.loops.Go(w.loop)
	w.loops.Go(func() { w.checkpoint(checkpointing) })
	return w
}

func (w *groupWriter) stop() {
	close(w.stopping)
	w.loops.Wait()
}

func (w *groupWriter) submit(ctx context.Context, class store.Class, work *store.Work) error {
	job := &write{class: class, work: work, done: make(chan struct{})}
	select {
	case w.queues[class] <- job:
	case <-ctx.Done():
		return store.Unavailable(ctx.Err())
	case <-w.stopping:
		return store.Unavailable(errors.New("it is closed"))
	}
	<-job.done
	return job.err
}

// urgent are the classes that never wait for a caller's write that came after them.
var urgent = []store.Class{store.Renewal, store.Dispatch}

func (w *groupWriter) loop() {
	for {
		select {
		case job := <-w.queues[store.Renewal]:
			w.commit(job, urgent...)
		case job := <-w.queues[store.Dispatch]:
			w.commit(job, urgent...)
		case job := <-w.queues[store.Ordinary]:
			w.commit(job, store.Renewal, store.Dispatch, store.Ordinary)
		case job := <-w.queues[store.Solitary]:
			w.commit(job)
		case <-w.stopping:
			return
		}
	}
}

// checkpoint copies the log into the database while the writer goes on. Only the writer's own checkpoint can catch up
// and let the log start over. This leaves little for that one to do, so it makes no task late.
func (w *groupWriter) checkpoint(conn *session) {
	for {
		select {
		case <-w.written:
			time.Sleep(checkpointGap)
			_ = conn.Exec("PRAGMA wal_checkpoint(PASSIVE)", nil) // a lasting fault shows in the writer
		case <-w.stopping:
			return
		}
	}
}

// waiting returns a write of the first of these classes that has one, or nil.
func (w *groupWriter) waiting(classes []store.Class) *write {
	for _, class := range classes {
		select {
		case job := <-w.queues[class]:
			return job
		default:
		}
	}
	return nil
}

// commit runs first, and any waiting writes of the joining classes, in one transaction.
// Nobody is answered before the commit, since even a refusal may rest on what an earlier member wrote.
func (w *groupWriter) commit(first *write, joining ...store.Class) {
	group, err := w.transact(first, joining)
	if err != nil {
		w.conn.rollback()
	}
	w.wakeCheckpointer()

	// One member may have failed the whole group, so each is run again alone.
	if err != nil && len(group) > 1 {
		for _, job := range group {
			w.commit(job)
		}
		return
	}
	if err != nil {
		first.err = err
	}
	for _, job := range group {
		close(job.done)
	}
}

// transact runs and commits a group that starts with job. It returns all the members of the group, even if it fails.
func (w *groupWriter) transact(job *write, joining []store.Class) ([]*write, error) {
	group := []*write{job}
	started := time.Now()
	w.conn.insertedBytes = 0
	if err := w.conn.Exec("BEGIN IMMEDIATE", nil); err != nil {
		return group, err
	}
	for {
		if err := w.run(job); err != nil {
			return group, err
		}
		if w.conn.insertedBytes >= groupBytes || time.Since(started) >= groupTime {
			break
		}
		job = w.waiting(joining)
		if job == nil {
			break
		}
		group = append(group, job)
		if job.class != store.Ordinary {
			joining = urgent
		}
	}
	return group, w.conn.Exec("COMMIT", nil)
}

func (w *groupWriter) wakeCheckpointer() {
	select {
	case w.written <- struct{}{}:
	default:
	}
}

// run returns an error only if the group must be rolled back. A member that fails before it has written does not affect the others.
func (w *groupWriter) run(job *write) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic in a transaction: %v\n%s", cause, debug.Stack())
		}
	}()
	job.err = job.work.Run(w.conn)
	if job.work.LeftNoTrace() {
		return nil
	}
	return job.err
}
