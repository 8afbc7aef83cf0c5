package sheet

import (
	"context"
	"encoding/xml"
	"path"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// maxIndexEntries bounds the sheets, links and styles, which are held in memory. Excel stops at 65,490 styles.
const maxIndexEntries = 1 << 18

// readEntries hands each element of a part to keep, which says whether it holds on to it.
func (w *workbook) readEntries(ctx context.Context, part string, keep func(xml.StartElement) bool) error {
	kept := 0
	return w.walk(ctx, part, func(e xml.StartElement) {
		if kept <= maxIndexEntries && keep(e) {
			kept++
		}
	}, func(string, []byte) error {
		if kept > maxIndexEntries {
			return i18n.Errorf("%s lists more than %d things", part, maxIndexEntries)
		}
		return nil
	})
}

// readIndex reads all that the sheets' cells refer to.
func (w *workbook) readIndex(ctx context.Context) error {
	sheetParts := map[string]string{}
	var styles, shared string
	err := w.readEntries(ctx, "xl/_rels/workbook.xml.rels", func(e xml.StartElement) bool {
		part, absolute := strings.CutPrefix(attribute(e, "Target"), "/")
		if !absolute {
			part = path.Join("xl", part)
		}
		switch path.Base(attribute(e, "Type")) {
		case "worksheet":
			sheetParts[attribute(e, "Id")] = part
			return true
		case "styles":
			styles = part
		case "sharedStrings":
			shared = part
		}
		return false
	})
	if err == nil {
		err = w.readSheets(ctx, sheetParts)
	}
	if err == nil && styles != "" {
		err = w.readFormats(ctx, styles)
	}
	if err == nil && w.parts[strings.ToLower(shared)] != nil {
		err = w.readShared(ctx, shared)
	}
	return err
}

func (w *workbook) readSheets(ctx context.Context, parts map[string]string) error {
	w.epoch = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	return w.readEntries(ctx, "xl/workbook.xml", func(e xml.StartElement) bool {
		part := parts[attribute(e, "id")]
		switch {
		case e.Name.Local == "workbookPr" && isSet(e, "date1904"):
			w.epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
		case e.Name.Local == "sheet" && part != "":
			state := attribute(e, "state")
			hidden := state == "hidden" || state == "veryHidden"
			w.sheets = append(w.sheets, worksheet{name: attribute(e, "name"), part: part, hidden: hidden})
			return true
		}
		return false
	})
}

// readFormats relies on the order of the lists, which the standard fixes. Others hold elements of the same names.
func (w *workbook) readFormats(ctx context.Context, part string) error {
	custom := map[int]numberFormat{}
	var list string
	return w.readEntries(ctx, part, func(e xml.StartElement) bool {
		name := e.Name.Local
		id := number(attribute(e, "numFmtId"))
		switch {
		case name == "numFmts" || name == "cellStyleXfs" || name == "cellXfs" || name == "dxfs":
			list = name
		case name == "numFmt" && list == "numFmts":
			custom[id] = parseFormat(attribute(e, "formatCode"))
			return true
		case name == "xf" && list == "cellXfs":
			f, ok := custom[id]
			if !ok {
				f = builtinFormat(id)
			}
			f.quoted = isSet(e, "quotePrefix")
			w.formats = append(w.formats, f)
			return true
		}
		return false
	})
}

func isSet(e xml.StartElement, name string) bool {
	value := attribute(e, name)
	return value == "1" || strings.EqualFold(value, "true")
}
