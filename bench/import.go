package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// importing times duly task import, with its checking pass, beside creating as many of the same tasks in batches.
func (b *bench) importing(kind storeKind) {
	n := b.size(1_000_000)
	due := time.Now().Add(24 * time.Hour).Truncate(time.Second)
	newJob := func(i int) job { return job{orderedID(i), i, due.Add(time.Duration(i/1000) * time.Second)} }
	path := filepath.Join(b.dir, "tasks.csv")
	writeJobs(path, n, newJob)
	defer os.Remove(path)

	var batched, imported []float64
	var client, server float64
	for range b.runs {
		batched = append(batched, b.onFreshStore(kind, b.freshDuly, func(s scheduler) float64 {
			defer checkStored(s, n)
			syscall.Sync()
			return load(s, n, newJob)
		}))
		imported = append(imported, b.onFreshStore(kind, b.freshDuly, func(s scheduler) float64 {
			defer checkStored(s, n)
			syscall.Sync()
			rate, memory := b.importFile(s.(*duly), path, n)
			client = max(client, memory)
			server = max(server, s.(*duly).peakMemory())
			return rate
		}))
	}
	b.table.add(figure(float64(n))+" rows of CSV checked and imported, rows/s", kind,
		fmt.Sprintf("%s; in batches %s", figure(median(imported)), figure(median(batched))),
		atLeast(100*median(imported)/median(batched), 50, "% of batches"), atMost(client, 200, " MB in the command"), atMost(server, 200,
			" MB in the server"))
}

func writeJobs(path string, n int, newJob func(i int) job) {
	file := must(os.Create(path))
	rows := csv.NewWriter(file)
	check(rows.Write([]string{"id", "at", "payload"}))
	for i := range n {
		j := newJob(i)
		check(rows.Write([]string{j.id, j.due.UTC().Format(time.DateTime), string(j.payload())}))
	}
	rows.Flush()
	check(rows.Error())
	check(file.Close())
}

// importFile returns rows a second, and the most that the command had resident, in MB.
func (b *bench) importFile(d *duly, path string, n int) (rate, memory float64) {
	cmd := exec.Command(b.binary, "task", "import", path, "--target", "bench", "--zone", "UTC", "--json")
	cmd.Env = append(os.Environ(), "DULY_URL="+d.url, "DULY_TOKEN="+d.token)
	cmd.Stderr = os.Stderr
	started := time.Now()
	var output bytes.Buffer
	cmd.Stdout = &output
	check(cmd.Start())
	// The figure that wait gives would include this program's own peak, from before the exec.
	for peak, running := peakOf(cmd); running; peak, running = peakOf(cmd) {
		memory = peak
		time.Sleep(10 * time.Millisecond)
	}
	check(cmd.Wait())
	rate = float64(n) / time.Since(started).Seconds()
	var result struct{ Stored int }
	check(json.Unmarshal(output.Bytes(), &result))
	if result.Stored != n {
		panic(fmt.Sprintf("%d of %d rows were imported", result.Stored, n))
	}
	return rate, memory
}
