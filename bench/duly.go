package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	adminToken = "the-admin-token-of-the-benchmark"
	signingKey = "whsec_dGhlIHNpZ25pbmcga2V5IG9mIHRoZSBiZW5jaG1hcms="
)

// duly is the real binary at its defaults, called through its API with a stored token.
type duly struct {
	cmd     *exec.Cmd
	url     string
	token   string
	startUp time.Duration
}

func (b *bench) startDuly(s store, flags ...string) *duly {
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	check(free.Close())
	d := &duly{url: "http://" + free.Addr().String()}
	d.cmd = exec.Command(b.binary, append([]string{
		"serve", "--db", s.address, "--listen", free.Addr().String(), "--log-level", "warn",
	}, flags...)...)
	d.cmd.Env = append(os.Environ(), "DULY_ADMIN_TOKEN="+adminToken, "DULY_ENCRYPTION_KEY="+encryptionKey)
	d.cmd.Stderr = os.Stderr
	started := time.Now()
	check(d.cmd.Start())
	for send(http.MethodGet, d.url+"/readyz", "", nil, nil) != nil {
		time.Sleep(time.Millisecond)
		if time.Since(started) > time.Minute {
			panic("duly did not start")
		}
	}
	d.startUp = time.Since(started)
	var made struct{ Token string }
	d.admin(http.MethodPost, "/v1/tokens", `{"name": "bench", "role": "producer"}`, &made)
	d.token = made.Token
	d.admin(http.MethodPut, "/v1/targets/bench", b.targetDocument("bench"), nil)
	return d
}

func (b *bench) targetDocument(name string) string {
	return fmt.Sprintf(`{"kind": "Target", "name": %q, "type": "http", "url": %q, "secret": %q}`, name, b.receiver.url, signingKey)
}

func (d *duly) admin(method, path, body string, reply any) {
	check(send(method, d.url+path, adminToken, []byte(body), reply))
}

func appendTask(text []byte, j job) []byte {
	text = append(append(append(text, `{"target":"bench","id":"`...), j.id...), `","at":"`...)
	text = append(j.due.UTC().AppendFormat(text, time.RFC3339Nano), `","payload":`...)
	return append(append(text, j.payload()...), '}')
}

func (d *duly) create(j job) error {
	return send(http.MethodPost, d.url+"/v1/tasks", d.token, appendTask(nil, j), nil)
}

func (d *duly) createBatch(jobs []job) error {
	text := append(make([]byte, 0, 320*len(jobs)), `{"tasks":[`...)
	for _, j := range jobs {
		text = append(appendTask(text, j), ',')
	}
	var result struct{ Created int }
	err := send(http.MethodPost, d.url+"/v1/tasks/batch", d.token, append(text[:len(text)-1], "]}"...), &result)
	if err == nil && result.Created != len(jobs) {
		return fmt.Errorf("%d of %d were created", result.Created, len(jobs))
	}
	return err
}

func (*duly) allowance() time.Duration { return 150 * time.Microsecond }
func (*duly) notice() time.Duration    { return 0 }

func (d *duly) close() {
	check(d.cmd.Process.Signal(syscall.SIGTERM))
	check(d.cmd.Wait())
}

// timeGet returns the median time of a read, in milliseconds. Each reply must hold some text.
func (d *duly) timeGet(want string, path func() string) float64 {
	return medianOf(101, func() float64 {
		started := time.Now()
		var reply json.RawMessage
		d.admin(http.MethodGet, path(), "", &reply)
		if !bytes.Contains(reply, []byte(want)) {
			panic(fmt.Sprintf("a reply lacks %s: %.200s", want, reply))
		}
		return time.Since(started).Seconds() * 1000
	})
}

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// peakMemory is the most that has been resident, in MB.
func (d *duly) peakMemory() float64 {
	peak, running := peakOf(d.cmd)
	if !running {
		panic("duly has ended")
	}
	return peak
}

func peakOf(cmd *exec.Cmd) (peak float64, running bool) {
	line := peakLine.FindSubmatch(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))))
	if line == nil {
		return 0, false
	}
	return must(strconv.ParseFloat(string(line[1]), 64)) * 1024 / 1e6, true
}

func (d *duly) cpuTime() time.Duration {
	const tick = 10 * time.Millisecond
	fields := strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", d.cmd.Process.Pid)))))
	return time.Duration(must(strconv.Atoi(fields[13]))+must(strconv.Atoi(fields[14]))) * tick
}

const idleWatch = 10 * time.Second

// idleCPU watches for idleWatch, and returns the percentage of a core that was used.
func (d *duly) idleCPU() float64 {
	before := d.cpuTime()
	time.Sleep(idleWatch)
	return 100 * float64(d.cpuTime()-before) / float64(idleWatch)
}

// profileFrom saves two seconds of Duly's CPU profile, if one was asked for.
func (b *bench) profileFrom(start time.Time, s scheduler) {
	d, isDuly := s.(*duly)
	if b.profile == "" || !isDuly {
		return
	}
	time.AfterFunc(time.Until(start), func() {
		request := must(http.NewRequest(http.MethodGet, d.url+"/debug/pprof/profile?seconds=2", nil))
		request.Header.Set("Authorization", "Bearer "+adminToken)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			log.Print(err)
			return
		}
		defer response.Body.Close()
		check(os.WriteFile(b.profile, must(io.ReadAll(response.Body)), 0o600))
	})
}

// encryptionKey lets a throwaway PostgreSQL store take the targets' secrets.
const encryptionKey = "YSBrZXkgZm9yIHRlc3RzLCBhbmQgbm90aGluZyBtb3I="
