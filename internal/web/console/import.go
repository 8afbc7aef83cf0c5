package console

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/tool/importer"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

const (
	shownBadRows = 1000
	// maxImports bounds the memory that a node gives to uploads.
	maxImports = 2
)

// importKind is what can be imported.
type importKind struct {
	// List is the place of its list.
	List string
	// Default is the kind of definition that the form names for rows that name none.
	Default wire.Kind
	open    func(context.Context, *client.Client, io.Reader, importer.Options) (importer.Import, error)
}

func (c *console) routeImports() {
	turns := make(chan struct{}, maxImports)
	for _, kind := range []importKind{{"tasks", wire.KindTarget, importer.Tasks}, {"reminders", wire.KindPolicy, importer.Reminders}} {
		c.handle("GET /"+kind.List+"/import", func(v *visit) error {
			v.suggest("update", "true") // nothing changes before the visitor has seen the changes
			return v.showImport(&importPage{importKind: kind})
		})
		c.handle("POST /"+kind.List+"/import", func(v *visit) error {
			if err := v.Who.May(wire.RightProduce, v.Namespace); err != nil { // the API would refuse too, but only after the upload
				return err
			}
			select {
			case turns <- struct{}{}:
				defer func() { <-turns }()
				return v.importFile(&importPage{importKind: kind})
			case <-v.ctx.Done():
				return nil
			}
		})
	}
}

type importPage struct {
	importKind
	Names      []string
	DateOrders []option
	Upload     upload
	Text       fileText
	// Summary is nil until a file has been checked.
	Summary *importer.Summary
	BadRows []badRow
	Changes []importer.Change
	Gone    []importer.Gone
	// Finding is what a visitor confirms.
	Finding string
	// Imports are the names of those that there are.
	Imports []string
	// UsualZone is that of a new sheet, unless the visitor gives another.
	UsualZone string
	zone      *time.Location
}

type badRow struct {
	Line   int
	Causes []wire.FieldError
}

// A row's cause is in the visitor's language already. These find only the names in it, by the punctuation of either language.
var (
	causeStart = regexp.MustCompile(`(?:^|\. |。)([a-z_]+(?:[.\[][^\s：]*)?)(?:: |：)`)
	headerEnd  = regexp.MustCompile(`(?:: |：)"`)
)

// explain splits a row's cause by field, so that each has a line of its own.
func explain(bad *sheet.BadRow) badRow {
	row := badRow{Line: bad.Line}
	fields := append([][]string{{"", ""}}, causeStart.FindAllStringSubmatch(bad.Cause, -1)...)
	for i, message := range causeStart.Split(bad.Cause, -1) {
		if message != "" {
			row.Causes = append(row.Causes, wire.FieldError{Field: fields[i][1], Message: message})
		}
	}
	return row
}

// FirstRounded splits the warning after its header, which the page sets apart.
func (p importPage) FirstRounded() wire.FieldError {
	cause := p.Summary.FirstRounded.Cause
	parts := headerEnd.Split(cause, 2)
	if len(parts) < 2 {
		return wire.FieldError{Message: cause}
	}
	return wire.FieldError{Field: parts[0], Message: `"` + parts[1]}
}

// MaxMiB is the limit of an upload.
func (importPage) MaxMiB() int { return maxUploadBytes >> 20 }

func (v *visit) showImport(p *importPage) error {
	p.UsualZone = v.suggestedZone()
	p.Names = v.names(p.Default)
	if len(p.Names) == 1 {
		v.suggest("default", p.Names[0])
	}
	p.Imports = v.importNames(wire.ImportKind(p.List))
	p.DateOrders = []option{
		{string(sheet.DayFirst), "31/03/2027"}, {string(sheet.MonthFirst), "03/31/2027"}, {string(sheet.YearFirst), "27/03/31"},
	}
	return v.show("import", v.T("Import"), p)
}

// importFile checks the form's file. It stores the rows only if the visitor has confirmed what this check finds.
func (v *visit) importFile(p *importPage) error {
	file, err := v.checkUpload(p)
	if file != nil {
		defer file.Close()
	}
	p.Text = v.fileTextOf(p.Upload, err)
	switch status := statusOf(err); {
	case status == http.StatusForbidden || status >= http.StatusInternalServerError:
		return err
	case err != nil && !v.refused(err):
		v.refused(problem.Field("file", "%s", err))
	case err == nil && v.Value("confirm") == p.Finding:
		return v.storeWithProgress(p, file)
	}
	return v.showImport(p)
}

// importNames are only suggestions, so a failure gives none.
func (v *visit) importNames(kind wire.ImportKind) (names []string) {
	list, _ := v.api.Imports(v.ctx, wire.ImportQuery{Kind: kind}, wire.Page{Limit: wire.MaxPageSize})
	for _, one := range list.Items {
		names = append(names, one.Name)
	}
	return names
}

func (v *visit) checkUpload(p *importPage) (file importer.Import, err error) {
	p.Upload, err = v.readUpload()
	if err != nil {
		return nil, err
	}
	options, err := v.importOptions()
	if err != nil {
		return nil, err
	}
	options.FileName = p.Upload.Name
	file, err = p.open(v.ctx, v.api, bytes.NewReader(p.Upload.content), options)
	if err != nil {
		return nil, err
	}
	summary, err := file.Check(func(bad *sheet.BadRow) {
		if len(p.BadRows) < shownBadRows {
			p.BadRows = append(p.BadRows, explain(bad))
		}
	}, func(int) {})
	if err != nil {
		return file, err
	}
	p.Summary = &summary
	if err := p.findDifferences(file, options); err != nil {
		p.Summary = nil
		return file, err
	}
	return file, nil
}

func (v *visit) importOptions() (importer.Options, error) {
	v.takeEncodingChoice()
	o := importer.Options{Default: v.Value("default"), Update: v.Value("update") == "true", Options: sheet.Options{
		Sheet: v.Value("sheet"), Encoding: v.Value("encoding"), DateOrder: sheet.DateOrder(v.Value("date_order")),
		Headers:  map[string]string{},
		Midnight: sheet.Midnight(v.Value("midnight")),
	}}
	o.Name = v.Value("name")
	o.Overwrite = v.Value("overwrite") == "true"
	o.CancelGone = v.Value("cancel_gone") == "true"
	o.MakeContacts = v.Value("make_contacts") == "true"
	o.ContactsLanguage = v.newContactsLanguage()
	for line := range strings.Lines(v.text("columns")) {
		if name, header, paired := strings.Cut(strings.TrimSpace(line), "="); paired {
			o.Headers[strings.TrimSpace(name)] = strings.TrimSpace(header)
		} else if name != "" {
			return o, problem.Field("columns", "Write one NAME=HEADER on each line, such as to=Email.")
		}
	}
	if v.Value("skip_past") == "true" {
		o.SkipBefore = v.Now
	}
	o.ZoneIsSuggested = v.Value("zone") == ""
	var err error
	o.Zone, err = timeparse.Zone(cmp.Or(v.Value("zone"), v.suggestedZone()))
	if err != nil {
		return o, problem.Field("zone", "%s", err)
	}
	return o, nil
}

// importProgress is how far the storing has got.
type importProgress struct {
	*importPage
	importer.Done
	Failure string
}

// progressMark is where the page's template takes the parts that follow.
const progressMark = `<div class="import-progress">`

// storeWithProgress sends the page in parts, of which the styles show the newest. So it needs no script, and no node keeps anything.
func (v *visit) storeWithProgress(p *importPage, file importer.Import) error {
	content, err := v.render("importing", p)
	if err != nil {
		return err
	}
	page, err := v.render("frame", v.frame(v.T("Import"), content))
	if err != nil {
		return err
	}
	v.setHTMLType()
	v.w.Header().Set("X-Accel-Buffering", "no")
	send := func(html string) { // the import ends with the request, if the visitor has gone
		_, _ = io.WriteString(v.w, html)
		_ = http.NewResponseController(v.w).Flush()
	}
	sendPart := func(name string, progress importProgress) {
		part, err := v.render(name, progress)
		if err != nil {
			v.console.Log.Error("a page failed", "route", v.r.Pattern, "error", err)
		}
		send(string(part))
	}
	before, after, _ := strings.Cut(string(page), progressMark)
	// English only: the mark is HTML.
	send(before + progressMark)
	report := func(stored int) {
		sendPart("import-step", importProgress{importPage: p, Done: importer.Done{Stored: stored}})
	}
	report(0)
	end := importProgress{importPage: p}
	end.Done, err = file.Store(report)
	if err != nil {
		end.Failure = v.errorInWords(err)
	}
	sendPart("import-end", end)
	send(after)
	return nil
}
