package store

import "time"

// Observer is told of each transaction: its class, or "read"; how long its caller waited; and how it ended. It must not block.
type Observer func(class string, took time.Duration, err error)

const readClass = "read"

var classNames = [...]string{Ordinary: "ordinary", Solitary: "solitary", Dispatch: "dispatch", Renewal: "renewal"}

// ObservedClasses are all that an Observer is told of.
func ObservedClasses() []string { return append([]string{readClass}, classNames[:]...) }

// Observe sets the observer.
func (db *DB) Observe(observer Observer) { db.observer.Store(&observer) }

// observed reports a transaction, and passes its error on.
func (db *DB) observed(class string, began time.Time, err error) error {
	if observer := db.observer.Load(); observer != nil {
		(*observer)(class, time.Since(began), err)
	}
	return err
}
