package cronimport

import (
	"cmp"
	stdjson "encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

const (
	maxShards           = 256
	maxAttempts         = 1000
	defaultBackoffLimit = 6
	// exportIndex gives a shard's number the name that an Indexed job knows it by.
	exportIndex = `export JOB_COMPLETION_INDEX="${DULY_SHARD:-0}"; exec "$@"`
)

type cronJob struct {
	Metadata part[struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	}] `json:"metadata"`
	Spec part[cronJobSpec] `json:"spec"`
}

type cronJobSpec struct {
	Schedule                string  `json:"schedule"`
	TimeZone                string  `json:"timeZone"`
	Suspend                 bool    `json:"suspend"`
	ConcurrencyPolicy       string  `json:"concurrencyPolicy"`
	StartingDeadlineSeconds *uint32 `json:"startingDeadlineSeconds"`
	JobTemplate             part[struct {
		Spec part[jobSpec] `json:"spec"`
	}] `json:"jobTemplate"`
}

type jobSpec struct {
	ActiveDeadlineSeconds uint32  `json:"activeDeadlineSeconds"`
	BackoffLimit          *uint32 `json:"backoffLimit"`
	BackoffLimitPerIndex  *uint32 `json:"backoffLimitPerIndex"`
	CompletionMode        string  `json:"completionMode"`
	Completions           uint32  `json:"completions"`
	Parallelism           uint32  `json:"parallelism"`
	Template              part[struct {
		Spec part[podSpec] `json:"spec"`
	}] `json:"template"`
}

type podSpec struct {
	ActiveDeadlineSeconds uint32            `json:"activeDeadlineSeconds"`
	Containers            []part[container] `json:"containers"`
}

// mistypedField returns the path of the field that could not be decoded. Each part on the way has reported its own piece of it.
func mistypedField(err error) string {
	var path []string
	for ; err != nil; err = errors.Unwrap(err) {
		if wrong, isMistyped := err.(*json.SemanticError); isMistyped { //nolint:errorlint // each layer is looked at in turn
			path = slices.AppendSeq(path, wrong.JSONPointer.Tokens())
		}
	}
	return strings.Join(path, ".")
}

func readCronJob(j *job, raw stdjson.RawMessage, p place, zone string) {
	var whole part[cronJob]
	if err := json.Unmarshal(raw, &whole); err != nil {
		if field := mistypedField(err); field != "" {
			j.leaveOut(p.at(".%s", field).line(), "%s has a value of the wrong type; Kubernetes would refuse it too", field)
		} else {
			j.leaveOut(j.line, "%v", err)
		}
		return
	}
	object := whole.take(j, p)
	metadata := object.Metadata.take(j, p.at(".metadata"))
	if metadata.Namespace != "" && metadata.Namespace != "default" {
		metadata.Name = metadata.Namespace + "." + metadata.Name
	}
	j.name = validName(metadata.Name, 90)
	if j.name != metadata.Name {
		j.notef(p.at(".metadata.name").line(), "the name is missing or not one that Duly takes, and became %s", j.name)
	}

	p = p.at(".spec")
	spec := object.Spec.take(j, p)
	spec.applyTimes(j, p, zone)
	spec.applyPolicies(j, p)

	p = p.at(".jobTemplate")
	run := spec.JobTemplate.take(j, p).Spec.take(j, p.at(".spec"))
	p = p.at(".spec")
	pod := run.Template.take(j, p.at(".template")).Spec.take(j, p.at(".template.spec"))
	pod.apply(j, p.at(".template.spec"))
	run.applyLimits(j, p, pod.ActiveDeadlineSeconds)
	run.applyCompletions(j, p)
}

func seconds(n uint32) wire.Duration { return wire.DurationOf(time.Duration(n) * time.Second) }

func (s cronJobSpec) applyPolicies(j *job, p place) {
	j.schedule.Paused = s.Suspend
	j.schedule.Misfire = misfire{Policy: "latest"}
	if s.StartingDeadlineSeconds != nil {
		j.schedule.Misfire = misfire{Threshold: seconds(max(*s.StartingDeadlineSeconds, 1)), Policy: "skip"}
	}
	j.schedule.Overlap = "latest"
	switch line := p.at(".concurrencyPolicy").line(); s.ConcurrencyPolicy {
	case "", "Allow":
		j.schedule.Overlap = "allow"
		if s.StartingDeadlineSeconds != nil {
			j.notef(p.at(".startingDeadlineSeconds").line(),
				"startingDeadlineSeconds is the misfire threshold: every missed run within it is made, "+
					"where Kubernetes makes only the last")
		}
	case "Forbid":
	case "Replace":
		j.notef(line, "concurrencyPolicy Replace became overlap: latest; the old run is not stopped, and the new one starts when it ends")
	default:
		j.leaveOut(line, "concurrencyPolicy is %s; write Allow, Forbid or Replace", problem.Quote(s.ConcurrencyPolicy))
	}
}

func (s jobSpec) applyLimits(j *job, p place, podDeadline uint32) {
	j.schedule.Retry = retry{Attempts: defaultBackoffLimit + 1, Backoff: "10s", MaxBackoff: "6m"}
	switch limit := cmp.Or(s.BackoffLimitPerIndex, s.BackoffLimit); {
	case limit == nil:
	case *limit == 0:
		j.schedule.Retry = retry{Attempts: 1}
	case *limit >= maxAttempts:
		j.schedule.Retry.Attempts = maxAttempts
		j.notef(p.at(".backoffLimit").line(), "backoffLimit is cut to %d attempts, the most that Duly makes", maxAttempts)
	default:
		j.schedule.Retry.Attempts = int(*limit) + 1
	}

	line := p.at(".activeDeadlineSeconds").line()
	if s.ActiveDeadlineSeconds > 0 && j.schedule.Retry.Attempts > 1 {
		j.notef(line, "activeDeadlineSeconds is the timeout of each attempt, where Kubernetes counts all attempts together")
	}
	if limit := min(cmp.Or(s.ActiveDeadlineSeconds, podDeadline), cmp.Or(podDeadline, s.ActiveDeadlineSeconds)); limit > 0 {
		j.target.Timeout = seconds(limit)
	} else {
		j.target.Timeout = generousTimeout
		j.notef(line, "the job has no activeDeadlineSeconds, and Duly needs a limit: the command is stopped after %s", generousTimeout)
	}
}

func (s jobSpec) applyCompletions(j *job, p place) {
	line := p.at(".completions").line()
	switch {
	case s.CompletionMode != "Indexed":
		if s.Completions > 1 || s.Parallelism > 1 {
			j.notef(line, "completions and parallelism are dropped, as the job is not Indexed: the command runs once each time")
		}
	case s.Completions > maxShards:
		j.leaveOut(line, "it has %d completions, and a schedule at most %d shards", s.Completions, maxShards)
	default:
		j.schedule.Shards = int(s.Completions)
		j.target.Concurrency = int(min(max(s.Parallelism, 1), maxShards))
		j.target.Argv = append([]string{"/bin/sh", "-c", exportIndex, "sh"}, j.target.Argv...)
		j.notef(line,
			"completions became shards, each with its own attempts, and parallelism the target's concurrency, which overlapping runs share")
	}
}
