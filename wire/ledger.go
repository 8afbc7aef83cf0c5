package wire

// LedgerQuery picks the tasks that a Ledger accounts for.
type LedgerQuery struct {
	From     Instant `query:"from" doc:"Due at or after this time. The default is 24 hours before to."`
	To       Instant `query:"to" doc:"Due before this time. The default is now."`
	Zone     string  `query:"zone" doc:"The IANA zone of from and to, if they are wall times."`
	Target   string  `query:"target" doc:"Only this target's tasks."`
	Schedule string  `query:"schedule" doc:"Only this schedule's tasks, and the occurrences that it passed over."`
	Policy   string  `query:"policy" doc:"Only the steps of this policy's reminders."`
	Scan     string  `query:"scan" doc:"Only the tasks of this scan's actions."`
}

// Ledger accounts for every task due in a window. The eight counts from Open to Expired sum to Due.
type Ledger struct {
	From          Time     `json:"from"`
	To            Time     `json:"to"`
	Due           int64    `json:"due"`
	Open          int64    `json:"open"`
	Delivered     int64    `json:"delivered"`
	Skipped       int64    `json:"skipped"`
	Cancelled     int64    `json:"cancelled"`
	Previewed     int64    `json:"previewed"`
	Unconfirmed   int64    `json:"unconfirmed"`
	Dead          int64    `json:"dead"`
	Expired       int64    `json:"expired"`
	Resent        int64    `json:"resent" doc:"Sends that may have been repeats: those after an unknown outcome, and resend calls."`
	DeliveryRatio float64  `json:"delivery_ratio" doc:"Delivered over expected. Missed and overdue tasks count against it; excused ones do not. It is 1 if nothing was expected."`
	Lateness      Lateness `json:"lateness_ms"`
}

// Lateness is the time from due to the start of the attempt that delivered, in milliseconds.
type Lateness struct {
	P50 int64 `json:"p50"`
	P99 int64 `json:"p99"`
	Max int64 `json:"max"`
}
