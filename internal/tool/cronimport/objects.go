package cronimport

import (
	"bytes"
	stdjson "encoding/json"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/lib/manifest"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

var (
	documentStart = regexp.MustCompile(`^---(\s|$)`)
	// content matches a document that holds more than comments and marks.
	content = regexp.MustCompile(`(?m)^(--- +)?[ \t]*([^\s#%.-]|- )`)
	// lineNumber matches the places that a manifest error names, when the file's name is empty.
	lineNumber = regexp.MustCompile(`(^:|\bline )(\d+)`)
)

// place is a field in a file of Kubernetes objects.
type place struct {
	document *manifest.Set
	offset   int    // how many lines come before the document
	path     string // within the document, such as .spec.schedule
}

func (p place) at(format string, args ...any) place {
	p.path += fmt.Sprintf(format, args...)
	return p
}

// line is that of the field or, if the file does not have it, of its nearest parent.
func (p place) line() int {
	line, _ := p.explain(p.document.Locate(problem.Field("documents[0]"+p.path, "")))
	return line
}

// explain splits an error from package manifest, and counts its lines from the top of the file.
func (p place) explain(err error) (line int, message string) {
	message = lineNumber.ReplaceAllStringFunc(err.Error(), func(match string) string {
		parts := lineNumber.FindStringSubmatch(match)
		n, _ := strconv.Atoi(parts[2])
		return parts[1] + strconv.Itoa(p.offset+n)
	})
	digits, message, _ := strings.Cut(strings.TrimPrefix(message, ":"), ": ")
	line, _ = strconv.Atoi(digits)
	return max(line, p.offset+1), message
}

// splitDocuments yields each YAML document after the number of lines before it. Read apart, a broken one spoils no other.
func splitDocuments(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var document strings.Builder
		offset, number := 0, 0
		for line := range strings.Lines(text) {
			if documentStart.MatchString(line) {
				if !yield(offset, document.String()) {
					return
				}
				offset = number
				document.Reset()
			}
			document.WriteString(line)
			number++
		}
		yield(offset, document.String())
	}
}

func cronJobs(text string, options Options) iter.Seq[*job] {
	return func(yield func(*job) bool) {
		for offset, document := range splitDocuments(text) {
			if !content.MatchString(document) {
				continue
			}
			set, err := manifest.Read("", strings.NewReader(document))
			p := place{document: set, offset: offset}
			if err != nil {
				line, message := p.explain(err)
				if !yield(new(job).leaveOut(line, "%s", message)) {
					return
				}
			} else if !yieldObject(set.Documents()[0], p, "", options.Zone, yield) {
				return
			}
		}
	}
}

// yieldObject yields the jobs in an object or a list. The items of a CronJobList do not repeat their kind.
func yieldObject(raw stdjson.RawMessage, p place, impliedKind, zone string, yield func(*job) bool) bool {
	object := struct {
		Kind  string               `json:"kind"`
		Items []stdjson.RawMessage `json:"items"`
	}{Kind: impliedKind}
	j := &job{line: p.line()}
	switch err := json.Unmarshal(raw, &object); {
	case err != nil || object.Kind == "":
		j.leaveOut(j.line, "this is not a Kubernetes object with a kind")
	case object.Kind == "CronJob":
		readCronJob(j, raw, p, zone)
	case object.Items == nil && bytes.Contains(raw, []byte(`"jobTemplate":`)) && bytes.Contains(raw, []byte(`"schedule":"`)):
		j.leaveOut(j.line, "it has a schedule and a jobTemplate, but its kind is %s and not CronJob", problem.Quote(object.Kind))
	case strings.HasSuffix(object.Kind, "List"):
		for i, item := range object.Items {
			if !yieldObject(item, p.at(".items[%d]", i), strings.TrimSuffix(object.Kind, "List"), zone, yield) {
				return false
			}
		}
		return true
	default:
		j.notef(j.line, "an object of the kind %s is passed over: only CronJobs are imported", problem.Quote(object.Kind))
	}
	return yield(j)
}
