package console

import (
	"bytes"
	"html/template"
	"regexp"
	"slices"

	"github.com/yuin/goldmark"

	"github.com/duly-scheduler/duly/docs/runbooks"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

var linkToRunbook = regexp.MustCompile(`\]\((\w+)\.md\)`)

func showRunbook(v *visit) error {
	if !slices.Contains(wire.Metrics(), wire.Metric(v.name())) {
		return problem.NotFound("There is no such runbook.")
	}
	file := v.name() + ".md"
	if v.Chinese() {
		file = v.name() + ".zh-CN.md"
	}
	source, err := runbooks.Files.ReadFile(file)
	var page bytes.Buffer
	if err == nil {
		err = goldmark.Convert(linkToRunbook.ReplaceAll(source, []byte("](runbooks/$1)")), &page)
	}
	if err != nil {
		return err
	}
	return v.show("runbook", v.T("Runbook"), template.HTML(page.String()))
}
