package wire

// Metric is what an alert watches.
type Metric string

// The metrics.
const (
	MetricDeliveryRatio  Metric = "delivery_ratio"  // delivered over expected
	MetricBacklog        Metric = "backlog"         // tasks that have come due and not ended, but for those that wait for a rate
	MetricLateness       Metric = "lateness"        // the 99th percentile
	MetricMissed         Metric = "missed"          // tasks that ended dead, expired or unconfirmed
	MetricRunOverdue     Metric = "run_overdue"     // runs that were passed over, are past their deadline, or cannot be made
	MetricScanStale      Metric = "scan_stale"      // the time since a scan's last complete run
	MetricCalendarEnding Metric = "calendar_ending" // a calendar in use that lacks this year, or the next one shortly
	MetricInboxUnread    Metric = "inbox_unread"    // inboxes that hold messages, and that nothing has ever read
	MetricSecretLost     Metric = "secret_lost"     // secrets in definitions that a node cannot decrypt
	MetricNodeDown       Metric = "node_down"       // nodes that are down or stuck
	MetricClockStep      Metric = "clock_step"      // a jump of the database's clock
	MetricStoreDown      Metric = "store_down"      // a node that cannot use its store
)

// Metrics lists every metric.
func Metrics() []Metric {
	return []Metric{
		MetricDeliveryRatio, MetricBacklog, MetricLateness, MetricMissed, MetricRunOverdue,
		MetricScanStale, MetricCalendarEnding, MetricInboxUnread, MetricSecretLost, MetricNodeDown, MetricClockStep, MetricStoreDown,
	}
}

// AlertSubject is what an alert fires about.
type AlertSubject struct {
	Kind string `json:"kind" doc:"A kind of definition, or Node, or Store."`
	Name string `json:"name,omitempty"`
}

// Firing is an alert that is firing, about one subject.
type Firing struct {
	Name    string       `json:"name" doc:"The alert's."`
	Metric  Metric       `json:"metric"`
	Subject AlertSubject `json:"subject"`
	Since   Time         `json:"since"`
	Message string       `json:"message" doc:"What is wrong, with its figures."`
	Figures
	Tasks   *Filter `json:"tasks,omitempty" doc:"Picks the affected tasks."`
	Link    string  `json:"link" doc:"The page that shows what is affected."`
	Command string  `json:"command,omitempty" doc:"What to run next."`
	Runbook string  `json:"runbook"`
	Owner   string  `json:"owner,omitempty"`

	ToldAt         Time   `json:"told_at,omitzero" doc:"When a route last accepted a message about it."`
	ToldVia        string `json:"told_via,omitempty"`
	Untold         string `json:"untold,omitempty" doc:"Why the message that is due has not gone out."`
	AcknowledgedAt Time   `json:"acknowledged_at,omitzero"`
	AcknowledgedBy string `json:"acknowledged_by,omitempty"`
	AcknowledgedAs Acting `json:"acknowledged_as,omitzero"`
}

// Figures are what a Firing's message is made of. Lengths of time are in milliseconds.
type Figures struct {
	Value     float64 `json:"value" doc:"A ratio, a count, a year or milliseconds, as the metric has it."`
	Threshold float64 `json:"threshold"`
	WindowMS  int64   `json:"window_ms,omitzero"`

	Delivered   int64 `json:"delivered,omitzero"`
	Overdue     int64 `json:"overdue,omitzero" doc:"Tasks, or runs, that should have ended by now."`
	Unconfirmed int64 `json:"unconfirmed,omitzero"`
	Dead        int64 `json:"dead,omitzero"`
	Expired     int64 `json:"expired,omitzero" doc:"Of runs, those that were passed over."`
	FailedItems int64 `json:"failed_items,omitzero" doc:"Those that a scan's last run could not judge or act on."`
	Expiring    int64 `json:"expiring,omitzero" doc:"Tasks that will expire before the target's rate reaches them."`
	// Earliest is when the oldest task or run in question was due, a scan was last complete, an unread inbox got its first message,
	// a node last seen, or the clock stepped.
	Earliest    Time        `json:"earliest,omitzero"`
	TargetState TargetState `json:"target_state,omitempty"`
	BelowRate   bool        `json:"below_rate,omitzero" doc:"The target is sending less than its rate allows, while tasks wait."`
	Growing     bool        `json:"growing,omitzero" doc:"Tasks keep coming due faster than the target's rate allows."`
	Detail      string      `json:"detail,omitempty"`
}

// AlertStatus stands under "status" in an alert that is read back. Saving ignores it.
type AlertStatus struct {
	Firing int `json:"firing" doc:"About how many subjects it is firing."`
}

// Acknowledgement stops an alert's repeats.
type Acknowledgement struct {
	Subject string `json:"subject,omitempty" doc:"The name of one subject. The default is all that it is firing about."`
}

// AlertMessage is what an http target gets for an alert: a Message, with the facts beside its words.
type AlertMessage struct {
	Message
	Alert     string   `json:"alert"`
	Namespace string   `json:"namespace"`
	State     string   `json:"state" enum:"firing,cleared,test"`
	Firings   []Firing `json:"firings"`
}

// The states of an AlertMessage.
const (
	AlertFiring  = "firing"
	AlertCleared = "cleared"
	AlertTest    = "test"
)

// RouteTestResult is how a test message fared on one of an alert's routes.
type RouteTestResult struct {
	Via string `json:"via"`
	TestResult
}
