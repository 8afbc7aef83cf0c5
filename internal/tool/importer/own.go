package importer

import (
	"context"
	"errors"
	"iter"
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

// noHeader, given as a column's header, says that the file has no such column, whatever its headers suggest.
const noHeader = "-"

// withoutDisowned leaves out of a shape the columns that the user says the file does not have.
func withoutDisowned(shape sheet.Shape, options sheet.Options) (sheet.Shape, sheet.Options) {
	shape.Columns = slices.Clone(shape.Columns)
	options.Headers = maps.Clone(options.Headers)
	for i, column := range shape.Columns {
		if options.Headers[column.Name] == noHeader && !column.Required {
			shape.Columns[i] = sheet.Column{}
			delete(options.Headers, column.Name)
		}
	}
	return shape, options
}

// ownCells gathers the cells of a row that go into the payload or the data.
type ownCells struct {
	row     sheet.Row
	columns *Columns
	// chosen gives the headers that the user chose.
	chosen  map[string]string
	members []member
	// rounded explains the first that a spreadsheet seems to have rounded.
	rounded i18n.Text
}

func (o *ownCells) add(header string, value sheet.Value) {
	o.columns.noteOther(header, true)
	o.members = append(o.members, member{header, value})
	if value.Rounded && o.rounded.IsZero() {
		o.rounded = roundedWarning(header, value)
	}
}

// addOthers takes the columns that are no field, but for those that are ignored.
func (o *ownCells) addOthers(ignored func(header string) bool) {
	for header, value := range o.row.Others() {
		if ignored(header) {
			o.columns.noteOther(header, false)
		} else {
			o.add(header, value)
		}
	}
}

// disown takes a cell that has a field's header and not that field's kind of value, unless the user chose the column.
func (o *ownCells) disown(column int, name string) (disowned bool) {
	if _, chosen := o.chosen[name]; chosen || o.row.Values[column].Text == "" {
		return false
	}
	o.add(o.row.Header(column), o.row.Values[column])
	o.row.Values[column] = sheet.Value{}
	return true
}

func definitionsOf(ctx context.Context, api *client.Client, kind wire.Kind) iter.Seq2[wire.Definition, error] {
	return client.All(ctx, func(ctx context.Context, page wire.Page) (wire.List[wire.Definition], error) {
		return api.Definitions(ctx, kind, page)
	})
}

// namingColumn is the column of targets, or of policies.
type namingColumn struct {
	place int
	name  string
	kind  wire.Kind
}

// isOwn reports whether the column is the file's own, as a Target column of sales figures is: none of its cells names a definition.
// One that is headed exactly as the field, or that the rows cannot do without, never is.
func (n namingColumn) isOwn(ctx context.Context, api *client.Client, table *sheet.Table, options Options) (bool, error) {
	if options.Default == "" {
		return false, nil
	}
	var defined map[string]bool
	for row, err := range table.Rows() {
		if _, bad := errors.AsType[*sheet.BadRow](err); bad {
			continue
		} else if err != nil {
			return false, err
		}
		if header := row.Header(n.place); header == "" || header == n.name {
			return false, nil
		}
		if defined == nil {
			defined = map[string]bool{}
			for d, err := range definitionsOf(ctx, api, n.kind) {
				if err != nil {
					return false, err
				}
				defined[d.Name] = true
			}
		}
		if defined[row.Values[n.place].Text] {
			return false, nil
		}
	}
	return true, nil
}
