package wire

import "strings"

// LedgerQuery picks the tasks that a Ledger accounts for.
type LedgerQuery struct {
	From     Instant `query:"from" doc:"Due at or after this time. The default is 24 hours before to."`
	To       Instant `query:"to" doc:"Due before this time. The default is now."`
	Zone     string  `query:"zone" doc:"The IANA zone of from and to, if they are wall times, and of a series' hours and days. The default is the namespace's."`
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
	Overdue       int64    `json:"overdue" doc:"The open tasks that have come due. The rest are still to come."`
	Expected      int64    `json:"expected" doc:"Delivered, unconfirmed, dead, expired and overdue together."`
	Resent        int64    `json:"resent" doc:"Sends that may have been repeats: those after an unknown outcome, and resend calls."`
	DeliveryRatio float64  `json:"delivery_ratio" doc:"Delivered over expected. Missed and overdue tasks count against it; excused ones do not. It is 1 if nothing was expected."`
	ResentRatio   float64  `json:"resent_ratio" doc:"Resent over delivered. It is 0 if nothing was delivered."`
	Lateness      Lateness `json:"lateness_ms"`
}

// Missed counts the tasks that are unconfirmed, dead or expired.
func (l Ledger) Missed() int64 { return l.Unconfirmed + l.Dead + l.Expired }

// Lateness is the time from due to the start of the attempt that delivered, in milliseconds.
type Lateness struct {
	P50 int64 `json:"p50"`
	P99 int64 `json:"p99"`
	Max int64 `json:"max"`
}

// LedgerStep is the length of a series' points.
type LedgerStep string

// The steps. Hours and days are those of a zone's clocks.
const (
	StepMinute LedgerStep = "minute"
	StepHour   LedgerStep = "hour"
	StepDay    LedgerStep = "day"
)

// LedgerSteps lists every step.
func LedgerSteps() []LedgerStep { return []LedgerStep{StepMinute, StepHour, StepDay} }

// LedgerGroupings lists what a series can be grouped by.
func LedgerGroupings() []string {
	groupings := []string{"target"}
	for _, kind := range OwnerKinds() {
		groupings = append(groupings, strings.ToLower(string(kind)))
	}
	return groupings
}

// The limits of a LedgerSeries.
const (
	MaxSeriesSteps  = 1500   // in its window
	MaxSeriesPoints = 10_000 // in one page, all groups together
)

// SeriesOptions say how a LedgerSeries divides its tasks.
type SeriesOptions struct {
	Step    LedgerStep `query:"step" doc:"minute, hour or day. The default is hour. A window may hold 1,500 steps."`
	GroupBy string     `query:"group_by" doc:"target, schedule, policy or scan. The default is one group of all."`
}

// LedgerSeries is the ledger of a window, step by step.
type LedgerSeries struct {
	From    Time          `json:"from"`
	To      Time          `json:"to"`
	Step    LedgerStep    `json:"step" enum:"minute,hour,day"`
	Zone    string        `json:"zone"`
	GroupBy string        `json:"group_by,omitempty"`
	Groups  []LedgerGroup `json:"groups" doc:"Those with anything due in the window, in order of name. Without group_by there is always exactly one."`
	Next    string        `json:"next,omitempty" doc:"The cursor of the next page of groups. Pass it with this page's from and to."`
}

// LedgerGroup is the series of one target, schedule, policy or scan, or of all that was asked for.
type LedgerGroup struct {
	Name   string        `json:"name,omitempty"`
	Total  LedgerPoint   `json:"total" doc:"The whole window."`
	Points []LedgerPoint `json:"points" doc:"One for each step, even if it is empty. The window may cut the first and the last short."`
}

// LedgerPoint is a Ledger that leads to its tasks.
type LedgerPoint struct {
	Ledger
	Tasks Filter `json:"tasks" doc:"Lists its tasks. Add a state for those of one count."`
}
