package store

// Lock names something that transactions take turns at. It is held until the transaction ends.
// Where writes do not run side by side, every lock is always free.
type Lock int32

// The locks, in the order in which a transaction takes them. Tasks' rows come last.
const (
	LockMigrations   Lock = 0x64756c00 + iota // "dul"
	LockCatalog                               // writers of definitions
	LockReferences                            // shared by whoever refers to a definition; held alone to delete one
	LockTarget                                // one for each target: its limits, and its claims
	LockLedger                                // folding changes into the ledger
	LockInstallation                          // first start
	LockAlerts                                // the firings of alerts
	LockUsers                                 // users, sessions and guesses at passwords
)

// Lock waits until the transaction alone holds a lock.
func (tx *Tx) Lock(lock Lock) { tx.db.engine.Lock(tx, lock, false) }

// Share waits until no other transaction holds a lock alone.
func (tx *Tx) Share(lock Lock) { tx.db.engine.Lock(tx, lock, true) }

// TryLock takes the lock of one thing, unless another transaction holds it.
// As with QueryLater, *taken is set by the end of the next Query.
func (tx *Tx) TryLock(lock Lock, thing int64, taken *bool) {
	tx.db.engine.TryLock(tx, lock, thing, taken)
}
