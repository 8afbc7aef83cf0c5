package wire

// HealthQuery tunes a check of health.
type HealthQuery struct {
	Grace   Duration `query:"grace" doc:"How late a run may be in beginning. The default is 1m."`
	Watcher string   `query:"watcher" doc:"The name of the watchdog that asks. It puts on record that one is watching."`
}

// Health says whether the nodes are doing their work.
type Health struct {
	Now    Time          `json:"now"`
	Node   string        `json:"node" doc:"The node that answered."`
	Well   bool          `json:"well" doc:"There are no faults."`
	Faults []HealthFault `json:"faults"`
}

// HealthFault is one thing that is wrong.
type HealthFault struct {
	Kind    FaultKind `json:"kind" enum:"stuck,unbegun,store,untold"`
	Name    string    `json:"name" doc:"The duty, the schedule, the node or the alert, by the kind."`
	Message string    `json:"message" doc:"The cause and the remedy."`
}

// FaultKind sorts faults. The command duly watch adds those that only it can see.
type FaultKind string

// The faults.
const (
	FaultStuck   FaultKind = "stuck"   // a node's duty has stopped turning
	FaultUnbegun FaultKind = "unbegun" // a schedule's run never began
	FaultStore   FaultKind = "store"   // the node cannot read its store
	FaultUntold  FaultKind = "untold"  // an alert is firing, and all its routes fail
)
