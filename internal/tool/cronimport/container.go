package cronimport

import (
	"regexp"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// maxExpansion bounds what references add to one container, since each variable can double the one before.
const maxExpansion = 1 << 20

var (
	variableReference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)
	// likeVariable tells a reference that found nothing from a shell's $(command).
	likeVariable = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
	notInSecret  = regexp.MustCompile(`[^A-Z0-9]+`)
)

type container struct {
	Name       string     `json:"name"`
	Command    []string   `json:"command"`
	Args       []string   `json:"args"`
	WorkingDir string     `json:"workingDir"`
	Env        []variable `json:"env"`
}

type variable struct {
	Name      string `json:"name"`
	Value     string `json:"value"`
	ValueFrom *struct {
		SecretKeyRef *secretKey `json:"secretKeyRef"`
	} `json:"valueFrom"`
}

type secretKey struct {
	Name string `json:"name"`
	Key  string `json:"key"`
}

// dulyName is the name of the secret that stands for this key. It must start with a letter.
func (k secretKey) dulyName() string {
	name := notInSecret.ReplaceAllString(strings.ToUpper(k.Name+"_"+k.Key), "_")
	if name[0] < 'A' || name[0] > 'Z' {
		name = "S" + name
	}
	return name[:min(len(name), 100)]
}

func (s podSpec) apply(j *job, p place) {
	if len(s.Containers) == 0 {
		j.leaveOut(p.line(), "it has no container")
		return
	}
	for i, other := range s.Containers[1:] {
		j.notef(p.at(".containers[%d]", i+1).line(), "the container %s is dropped: only the first one's command runs",
			problem.Quote(other.known.Name))
	}
	p = p.at(".containers[0]")
	c := s.Containers[0].take(j, p)
	if len(c.Command) == 0 {
		j.leaveOut(p.line(), "the container has no command, and its image's entry point is not in this file; write that as its command")
	}
	if strings.Contains(c.WorkingDir, secretMark) {
		j.leaveOut(p.at(".workingDir").line(), "it holds a NUL character, which no path can")
	}
	j.target.Dir, j.target.Env = c.WorkingDir, map[string]string{}
	e := expander{job: j}
	for i, v := range c.Env {
		e.define(v, p.at(".env[%d]", i))
	}
	for i, word := range c.Command {
		j.target.Argv = append(j.target.Argv, e.expand(word, p.at(".command[%d]", i)))
	}
	for i, word := range c.Args {
		j.target.Argv = append(j.target.Argv, e.expand(word, p.at(".args[%d]", i)))
	}
	if slices.ContainsFunc(j.target.Argv, func(word string) bool { return strings.Contains(word, secretMark) }) {
		j.notef(p.at(".command").line(), "a secret is among the arguments, which other users of the server's host can see")
	}
}

// expander fills in $(NAME) from the variables that a job has so far.
type expander struct {
	*job
	added int
}

func (e *expander) define(v variable, p place) {
	switch {
	case v.ValueFrom == nil:
		e.target.Env[v.Name] = e.expand(v.Value, p)
	case v.ValueFrom.SecretKeyRef != nil:
		key := v.ValueFrom.SecretKeyRef
		e.target.Env[v.Name] = secretMark + "." + key.dulyName() + "}"
		e.notef(p.line(), "give the server the secret %s: the key %s of the Secret %s",
			key.dulyName(), problem.Quote(key.Key), problem.Quote(key.Name))
	default:
		delete(e.target.Env, v.Name)
		e.notef(p.line(), "the variable %s is dropped: its value comes from the cluster; add it to the target's env", problem.Quote(v.Name))
	}
}

// expand follows Kubernetes: $$ is one $, and a reference to no variable stays as it is.
func (e *expander) expand(text string, p place) string {
	if strings.Contains(text, secretMark) {
		e.leaveOut(p.line(), "it holds a NUL character, which no command can")
	}
	return variableReference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		name := match[2 : len(match)-1]
		value, defined := e.target.Env[name]
		if !defined {
			if likeVariable.MatchString(name) {
				e.notef(p.line(), "%s stays as text: the file gives that variable no value", match)
			}
			return match
		}
		e.added += len(value)
		if e.added <= maxExpansion {
			return value
		}
		if !e.leftOut() {
			e.leaveOut(p.line(), "its $(NAME) references expand to more than %d MiB", maxExpansion>>20)
		}
		return ""
	})
}
