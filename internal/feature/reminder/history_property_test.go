package reminder

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// dropHistories leaves reminders and their tasks as release 1.0.0 stored them.
func (w *world) dropHistories() {
	w.T.Helper()
	w.Must(w.DB.Write(w.T.Context(), func(tx *store.Tx) error {
		rows, err := loadReminders(tx, `seq > 0`)
		for _, r := range rows {
			r.Histories, r.Ending = nil, nil
			r.save(tx)
		}
		for repeat := 1; repeat <= maxMessages; repeat++ {
			tx.Exec(`UPDATE tasks SET terms = replace(terms, $1, '')`, fmt.Sprintf(`"repeat":%d,`, repeat))
		}
		return err
	}))
}

// shuffledLife edits one reminder at random while its time runs. Each step has a title of its own, which says what went out.
type shuffledLife struct {
	*world
	random *rand.Rand
	// hours are the offsets of the steps before the due time, which differ. minutes are those of their time of day.
	hours   []int
	minutes int
	request wire.NewReminder
	log     []string
}

const (
	lifeSeeds   = 12
	lifeBefores = 4
	lifeRepeats = 3
)

func (l *shuffledLife) savePolicy() {
	overdue := fmt.Sprintf(`{"overdue": "1d", "at": "10:%02d", "every": "1d", "times": %d, "title": "overdue"}`, l.minutes, lifeRepeats)
	steps := []string{overdue}
	for i, hours := range l.hours {
		at := ""
		if hours%24 == 0 {
			at = fmt.Sprintf(`, "at": "09:%02d"`, l.minutes)
		}
		steps = append(steps, fmt.Sprintf(`{"before": "%dh"%s, "title": "before %d"}`, hours, at, i))
	}
	l.random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	l.policy(`"via": "chat", "calendar": "days", "steps": [` + strings.Join(steps, ",") + `]`)
}

func (l *shuffledLife) moveStep() {
	for {
		hours := 12 * (1 + l.random.IntN(24))
		if !slices.Contains(l.hours, hours) {
			l.hours[l.random.IntN(len(l.hours))] = hours
			return
		}
	}
}

func (l *shuffledLife) edit() {
	choice := l.random.IntN(9)
	l.log = append(l.log, fmt.Sprint(l.now().Format("02 15:04"), " edit ", choice, " of ", l.hours))
	switch choice {
	case 0, 1, 7, 8:
		l.moveStep()
		l.savePolicy()
	case 2:
		l.minutes = l.random.IntN(60)
		l.savePolicy()
	case 3:
		zones := []string{"UTC", "Asia/Shanghai", "America/New_York"}
		l.Must(l.try(wire.KindContact, "lin", fmt.Sprintf(`"zone": %q`, zones[l.random.IntN(len(zones))])))
	case 4:
		l.Must(l.try(wire.KindCalendar, "days", fmt.Sprintf(`"holidays": ["2027-03-%02d"]`, 2+l.random.IntN(14))))
	case 5:
		l.finish("a", wire.ReminderDone)
		l.wait(24)
		l.reopen()
	case 6:
		l.finish("a", wire.ReminderCancelled)
		l.wait(24)
		l.put()
	}
	if l.random.IntN(2) == 0 {
		l.replan()
	} else {
		l.put()
	}
}

func (l *shuffledLife) put() {
	l.request.Title += "."
	l.set(l.request)
}

func (l *shuffledLife) wait(hours int) {
	l.runTo(l.now().Add(time.Duration(1+l.random.IntN(hours*60)) * time.Minute).Format("02 15:04"))
}

// Whatever is edited, no step goes out twice, and each one either goes out or is on record as skipped.
func TestEachStepGoesOutOnceWhateverIsEdited(t *testing.T) {
	for seed := range uint64(lifeSeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) { liveOneLife(t, w, seed) })
		})
	}
}

func liveOneLife(t *testing.T, w *world, seed uint64) {
	l := &shuffledLife{world: w, random: rand.New(rand.NewPCG(seed, 17)), hours: []int{216, 132, 72, 12}, request: forLin("a", "12 18:00")}
	asReleased, pruning := seed%2 == 1, seed%4 >= 2
	w.Must(w.try(wire.KindCalendar, "days", `"holidays": ["2027-03-08"]`))
	l.savePolicy()
	w.set(l.request)
	l.wait(int(1+seed%3*6) * 24)
	if asReleased {
		w.dropHistories()
	}
	for w.now().Before(march("17 00:00")) {
		if pruning {
			w.pruneTasks()
		}
		before := l.accountedFor()
		l.edit()
		l.wait(16)
		after := l.accountedFor()
		for title, count := range before {
			if after[title] < count {
				t.Fatalf("%q has vanished without a record\n%s", title, strings.Join(l.log, "\n"))
			}
		}
	}
	w.runTo("31 00:00")

	sent := map[string]int{}
	for _, s := range w.takeSent() {
		sent[s.Title]++
		l.log = append(l.log, s.at.Format("02 15:04")+" sent "+s.Title)
	}
	for title, times := range sent {
		if times > lifeRepeats || (times > 1 && title != "overdue") {
			t.Errorf("%q went out %d times\n%s", title, times, strings.Join(l.log, "\n"))
		}
	}
}

// accountedFor counts, by the title of their step, the tasks that are waiting, have come due, or are on record as skipped.
func (l *shuffledLife) accountedFor() map[string]int {
	counts := map[string]int{}
	l.Must(l.DB.Read(l.T.Context(), func(tx *store.Tx) error {
		seqs, err := store.Column[int64](tx, `SELECT seq FROM tasks`)
		l.Must(err)
		tasks, err := task.LoadWithoutData(tx, seqs)
		l.Must(err)
		for _, t := range tasks {
			p, err := l.reminders.version(tx, t.Owner, stepOf(t).Version)
			l.Must(err)
			if t.End != wire.Cancelled {
				counts[p.Steps[stepOf(t).Step-1].Title]++
			}
		}
		return nil
	}))
	return counts
}
