package cronimport

import (
	"cmp"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/cron"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

const blanks = " \t"

var (
	assignment = regexp.MustCompile(`^("[^"=]+"|'[^'=]+'|[^\s=]+)[ \t]*=[ \t]*(.*)$`)
	// timing matches the start of an entry. cronie lets a dash before it turn logging off.
	timing = regexp.MustCompile(`^-?(@\S+|[*~\d]\S*(?:[ \t]+\S+){4})(?:[ \t]+|$)`)
	// sixthField matches what follows five fields in an expression that has seconds or a year.
	sixthField = regexp.MustCompile(`^([*?\d][*\d,/#L-]*|(?i:(sun|mon|tue|wed|thu|fri|sat)[,-]?)+)$`)
)

// crontab is what the lines read so far mean for the next job.
type crontab struct {
	Options
	env      map[string]string
	setOn    map[string]int // the line of each variable
	comments []string
}

func crontabJobs(text string, options Options) iter.Seq[*job] {
	return func(yield func(*job) bool) {
		c := crontab{Options: options, env: map[string]string{}, setOn: map[string]int{}}
		number := 0
		for line := range strings.SplitSeq(text, "\n") {
			number++
			line = strings.TrimLeft(line, blanks)
			if strings.HasPrefix(line, "#") {
				c.comment(strings.Trim(line, "#"+blanks))
				continue
			}
			if parts := assignment.FindStringSubmatch(line); parts != nil {
				name := unquote(parts[1])
				c.env[name] = unquote(strings.TrimRight(parts[2], blanks))
				c.setOn[name] = number
			} else if strings.TrimSpace(line) != "" && !yield(c.job(number, line)) {
				return
			}
			c.comments = nil
		}
	}
}

// comment keeps a comment for the job below, unless it ends the file's introduction or another job's entry.
func (c *crontab) comment(text string) {
	if columnHeads.MatchString(text) || disabled(text) {
		c.comments = nil
	} else if text != "" {
		c.comments = append(c.comments, text)
	}
}

// disabled tells an entry that was commented out from prose that starts with a number.
func disabled(comment string) bool {
	entry := timing.FindString(comment)
	return strings.ContainsAny(entry, "*@")
}

func unquote(text string) string {
	if last := len(text) - 1; last > 0 && text[0] == text[last] && strings.ContainsAny(text[:1], `"'`) {
		return text[1:last]
	}
	return text
}

func cutWord(text string) (word, rest string) {
	if end := strings.IndexAny(text, blanks); end >= 0 {
		return text[:end], strings.TrimLeft(text[end:], blanks)
	}
	return text, ""
}

func (c *crontab) job(line int, entry string) *job {
	j := &job{
		line: line, comments: c.comments,
		target:   target{Timeout: generousTimeout},
		schedule: schedule{Misfire: misfire{Threshold: "1m", Policy: "skip"}, Overlap: "allow", Retry: retry{Attempts: 1}},
	}
	parts := timing.FindStringSubmatch(entry)
	if parts == nil {
		return j.leaveOut(line, "this is neither NAME=value nor a job, which is five time fields and a command on one line")
	}
	expression := strings.Join(strings.Fields(parts[1]), " ")
	command := entry[len(parts[0]):]
	switch next, _ := cutWord(command); {
	case expression == "@reboot":
		return j.leaveOut(line, "@reboot is not a time; have the host's service manager start this command")
	case strings.Contains(expression, "~"):
		return j.leaveOut(line, "Duly has no random ranges (~); write a fixed time, and give the schedule a jitter")
	case sixthField.MatchString(next):
		return j.leaveOut(line, "%s looks like a sixth time field, and a crontab has five", problem.Quote(next))
	}
	j.setCron(line, expression)
	if days := cron.OddRanges(expression).ToSunday; days != "" && c.Daemon != Cronie {
		j.notef(line, "%s runs on each of those days, as under cronie; under Debian's cron it matches none, so there the job gains runs",
			days)
	}
	command = takeUser(j, command, c.System)
	if option, rest := cutWord(command); option == "-n" {
		j.notef(line, "-n is dropped: Duly sends no mail, and keeps the output with the run")
		command = rest
	}
	j.name = crontabName(c.comments, command, entry)
	setShellCommand(j, cmp.Or(c.env["SHELL"], "/bin/sh"), command)
	c.applyVariables(j)
	j.notef(0, "cron has no time limit, and Duly needs one: each command is stopped after %s, its target's timeout", generousTimeout)
	return j
}

// applyZone leaves a job out if its zone depends on which cron runs it, and that is not known.
func (c *crontab) applyZone(j *job) {
	named, line := c.env["CRON_TZ"], c.setOn["CRON_TZ"]
	switch {
	case named == "" || c.Daemon == Debian:
		j.setZone(j.line, c.Zone)
	case named == c.Zone || c.Daemon == Cronie:
		j.setZone(j.line, named)
	case c.Zone == "":
		j.setZone(j.line, named)
		j.notef(line,
			"CRON_TZ gives the zone, as under cronie; Debian's cron ignores it, so if that runs this file, "+
				"give --cron debian and the host's --zone")
	default:
		j.leaveOut(j.line,
			"cronie runs it in CRON_TZ's %s, and Debian's cron in --zone's %s; say which runs it now, with --cron cronie or --cron debian",
			problem.Quote(named), problem.Quote(c.Zone))
	}
}

func (c *crontab) applyVariables(j *job) {
	j.target.Env = maps.Clone(c.env)
	j.target.Dir = c.env["HOME"]
	c.applyZone(j)
	if j.target.Dir == "" {
		j.notef(0, "cron starts a command in its user's home, and Duly does not: set the target's dir if a command uses relative paths")
	}
	for _, name := range slices.Sorted(maps.Keys(c.env)) {
		value, line := c.env[name], c.setOn[name]
		switch {
		case c.Daemon == Debian && (name == "CRON_TZ" || name == "RANDOM_DELAY"):
			j.notef(line, "%s goes only to the command, as under Debian's cron", name)
		case name == "CRON_TZ":
			delete(j.target.Env, name)
		case name == "MAILTO" && value != "":
			j.notef(line, "MAILTO has no effect: Duly sends no mail, and keeps the output with the run")
		case name == "TZ":
			j.notef(line, "TZ goes only to the command; the schedule's zone comes from CRON_TZ or --zone")
		case name == "RANDOM_DELAY":
			if minutes, err := strconv.ParseUint(value, 10, 16); err != nil {
				j.notef(line, "RANDOM_DELAY has no effect: it is not a number of minutes")
			} else if minutes > 0 {
				j.schedule.Jitter = wire.DurationOf(time.Duration(minutes) * time.Minute)
				j.notef(line,
					"RANDOM_DELAY became jitter, which delays each job by an amount of its own; Debian's cron ignores it, "+
						"and so does --cron debian")
			}
		case strings.Contains(value, " #"):
			j.notef(line, "the # in %s is kept as part of its value, since a crontab has no comments at the ends of lines",
				problem.Quote(name))
		case strings.IndexAny(value, `"'`) == 0 && strings.Count(value, value[:1]) == 1:
			j.notef(line, "the quote in %s is not closed, and is kept as part of its value", problem.Quote(name))
		}
	}
}
