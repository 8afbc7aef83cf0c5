// Command bench measures Duly's real binary beside River and bare net/http, and prints a table. scripts/bench runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// bench is one run of the command.
type bench struct {
	dir      string
	binary   string
	receiver *receiver
	stores   []storeKind
	only     *regexp.Regexp
	runs     int
	// scale multiplies every size.
	scale   float64
	peers   bool
	profile string
	keep    string
	table   table
}

func main() {
	log.SetFlags(log.Ltime)
	if os.Getenv(receiverVariable) != "" {
		log.Fatal(serveReceiver())
	}
	var b bench
	stores := flag.String("stores", "sqlite,postgres", "the stores to measure on")
	only := flag.String("only", "",
		"run only the parts that match this: burst, transport, lateness, single, batch, import, growth, backlog, targets, slow, "+
			"schedules, reminders, scans, alerts, pages")
	flag.IntVar(&b.runs, "runs", 3, "take the median of so many runs")
	flag.Float64Var(&b.scale, "scale", 1, "multiply every size by this, for a quick look")
	flag.BoolVar(&b.peers, "peers", true, "measure River too")
	flag.StringVar(&b.profile, "profile", "", "write a CPU profile of Duly's last burst or creates to this file")
	flag.StringVar(&b.keep, "keep", "",
		"keep the large stores for the next run: SQLite's in this directory, and PostgreSQL's for as long as its server")
	flag.Parse()
	b.only = regexp.MustCompile(*only)
	for name := range strings.SplitSeq(*stores, ",") {
		b.stores = append(b.stores, storeKind(name))
	}
	if err := b.run(); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run() (err error) {
	b.dir = must(os.MkdirTemp("", "duly-bench-"))
	defer os.RemoveAll(b.dir)
	b.binary = b.build("duly")
	b.receiver = startReceiver()
	defer b.receiver.stop()

	for _, part := range []struct {
		name string
		run  func()
	}{
		{"burst", b.compareBursts}, {"lateness", b.compareLateness}, {"single", b.compareSingleCreates}, {"batch", b.compareBatchedCreates},
		{"slow", b.onEachStore(b.slowReceiver)}, {"targets", b.onEachStore(b.manyTargets)},
		{"backlog", b.onEachStore(b.backlog)}, {"growth", b.onEachStore(b.growth)}, {"schedules", b.onEachStore(b.schedules)},
		{"reminders", b.onEachStore(b.reminders)}, {"scans", b.onEachStore(b.scans)}, {"alerts", b.onEachStore(b.alerts)},
		{"pages", b.onEachStore(b.pages)}, {"import", b.onEachStore(b.importing)}, {"transport", b.compareTransports},
	} {
		if b.only.MatchString(part.name) {
			err = errors.Join(err, attempt(part.name, part.run))
		}
	}
	fmt.Print(b.table.String())
	return err
}

// build returns the path of a binary.
func (b *bench) build(name string, tags ...string) string {
	binary := filepath.Join(b.dir, name)
	build := exec.Command("go", "build", "-C", "..", "-tags", strings.Join(tags, ","), "-o", binary, "./cmd/duly")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	build.Stderr = os.Stderr
	check(build.Run())
	return binary
}

// attempt lets the other parts go on when a measurement goes wrong, which panics.
func attempt(name string, part func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s: %v", name, cause)
			log.Print(err)
		}
	}()
	part()
	return nil
}

func (b *bench) onEachStore(measure func(storeKind)) func() {
	return func() {
		for _, kind := range b.stores {
			measure(kind)
		}
	}
}

func (b *bench) size(n int) int { return max(1, int(float64(n)*b.scale)) }

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
