package store

// Lock names something that transactions take turns at. It is held until the transaction ends.
// SQLite has one writer, so there every lock is always free.
type Lock int32

// The locks, in the order in which a transaction takes them. Tasks' rows come last.
const (
	lockMigrations   Lock = 0x64756c00 + iota // "dul"
	LockCatalog                               // writers of definitions
	LockReferences                            // shared by whoever refers to a definition; held alone to delete one
	LockTarget                                // one for each target: its limits, and its claims
	LockLedger                                // folding
	LockInstallation                          // first start
	LockAlerts                                // their firings
	LockUsers                                 // users, sessions and guesses at passwords
)

// Lock waits until the transaction alone holds a lock.
func (tx *Tx) Lock(lock Lock) { tx.lock(`SELECT pg_advisory_xact_lock($1, 0)`, lock) }

// Share waits until no other transaction holds a lock alone.
func (tx *Tx) Share(lock Lock) { tx.lock(`SELECT pg_advisory_xact_lock_shared($1, 0)`, lock) }

func (tx *Tx) lock(sql string, lock Lock) {
	if tx.Postgres() {
		tx.Exec(sql, int32(lock))
	}
}

// TryLock takes the lock of one thing, unless another transaction holds it.
// As with QueryLater, *taken is set by the end of the next Query.
func (tx *Tx) TryLock(lock Lock, thing int64, taken *bool) {
	if *taken = !tx.Postgres(); !*taken {
		tx.QueryLater(`SELECT pg_try_advisory_xact_lock($1, $2)`, Args{int32(lock), int32(thing)},
			func(row Row) error { return row.Scan(taken) })
	}
}
