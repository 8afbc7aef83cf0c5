package store

// MarkName names something whose last occurrence the whole cluster remembers. These names are stored.
type MarkName string

// The marks.
const (
	MarkAlerts    MarkName = "alerts"     // a node took its turn to evaluate them
	MarkClockStep MarkName = "clock step" // Value is the step, in milliseconds
	MarkWatchdog  MarkName = "watchdog"   // one asked about the cluster's health
	MarkPing      MarkName = "ping"       // an outside monitor accepted a ping
	// MarkBackupLoaded is written with a backup's rows, and becomes MarkRestore at the next start.
	// The Value of both is when the backup was taken.
	MarkBackupLoaded MarkName = "backup loaded"
	MarkRestore      MarkName = "restore"
	// MarkResealed is written when stored secrets are encrypted anew. MarkPurged gets its Value once their old forms are gone.
	MarkResealed MarkName = "resealed"
	MarkPurged   MarkName = "purged"
)

// Mark is when something last happened. At is 0 if it never has.
type Mark struct {
	At    int64
	Value int64
	By    string
}

// Read returns the mark.
func (name MarkName) Read(tx *Tx) (m Mark, err error) {
	_, err = tx.Get(`SELECT at, value, made_by FROM marks WHERE name = $1`, Args{string(name)}, &m.At, &m.Value, &m.By)
	return m, err
}

// Write replaces the mark.
func (name MarkName) Write(tx *Tx, m Mark) {
	tx.Exec(`
		INSERT INTO marks (name, at, value, made_by) VALUES ($1, $2, $3, $4)
		{on conflict (name) update} at = $2, value = $3, made_by = $4`,
		string(name), m.At, m.Value, m.By)
}
