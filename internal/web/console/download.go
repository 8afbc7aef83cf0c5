package console

import (
	"errors"
	"io"
	"mime"
	"net/http"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/tool/export"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

// downloadBytes is about what a download holds in memory: one page of its list.
const downloadBytes = 8 << 20

// English only: these are media types.
var mediaTypes = map[sheet.Format]string{
	sheet.CSV:       "text/csv; charset=utf-8",
	sheet.XLSX:      "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	sheet.JSONLines: "application/jsonl",
}

func (c *console) routeDownloads() {
	c.handle("GET /tasks/export", func(v *visit) error {
		return v.download("tasks", export.Tasks(v.ctx, v.api, v.filter()))
	})
	c.handle("GET /schedules/{name}/runs/export", func(v *visit) error {
		return v.download(v.name()+"-runs", export.ScheduleRuns(v.ctx, v.api, v.name(), wire.ScheduleRunQuery{}))
	})
	c.handle("GET /scans/{name}/runs/export", func(v *visit) error {
		return v.download(v.name()+"-runs", export.ScanRuns(v.ctx, v.api, v.name()))
	})
	c.handle("GET /scans/{name}/findings/export", func(v *visit) error {
		query, err := v.findingQuery()
		if err != nil {
			return err
		}
		return v.download(v.name()+"-findings", export.Findings(v.ctx, v.api, v.name(), query))
	})
}

// Downloads lists the places of a list's export in each format, by the format's name.
func (v *visit) Downloads(list string, query []any) []option {
	place := func(format sheet.Format) string {
		return v.Link(list+"/export", append([]any{"format", format}, query...)...)
	}
	return []option{{place(sheet.CSV), "CSV"}, {place(sheet.XLSX), "Excel"}, {place(sheet.JSONLines), "JSON Lines"}}
}

// Query is the list's filter, as Downloads takes it.
func (l taskList) Query() []any { return filterQuery(l.Filter) }

func (v *visit) download(name string, content sheet.Content) error {
	format := sheet.Format(v.query("format"))
	if mediaTypes[format] == "" {
		return problem.Field("format", "must be %s", problem.Choices(sheet.Formats()))
	}
	held := int64(downloadBytes)
	if format == sheet.XLSX {
		held += sheet.WorkbookWriteBytes
	}
	if err := v.share.Take(v.ctx, held); err != nil {
		return err
	}
	// A download that has begun cannot say why it fails, so a workbook is first tried for size.
	if format == sheet.XLSX {
		if _, err := content.Write(io.Discard, format, v.Zone); errors.Is(err, sheet.ErrTooLarge) {
			return problem.New(http.StatusUnprocessableEntity,
				"This is too much for Excel. Go back, and download CSV or JSON Lines, or narrow the filter. (%s)", err)
		} else if err != nil {
			return err
		}
	}
	file := &attachment{w: v.w, name: name + "." + string(format), mediaType: mediaTypes[format]}
	_, err := content.Write(file, format, v.Zone)
	if err != nil && file.begun {
		v.console.Log.Warn("a download was cut short", "route", v.r.Pattern, "error", err)
		panic(http.ErrAbortHandler) // or the browser would keep half a file as a whole one
	} else if err == nil {
		file.begin() // an empty list of JSON Lines has no bytes
	}
	return err
}

// attachment sets its headers only with its first bytes, so that an earlier failure can still be a page.
type attachment struct {
	w               http.ResponseWriter
	name, mediaType string
	begun           bool
}

func (a *attachment) begin() {
	if !a.begun {
		a.w.Header().Set("Content-Type", a.mediaType)
		a.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": a.name}))
	}
	a.begun = true
}

func (a *attachment) Write(data []byte) (int, error) {
	a.begin()
	return a.w.Write(data)
}
