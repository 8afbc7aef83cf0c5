package client

import (
	"context"

	"github.com/duly-scheduler/duly/wire"
)

// Imports returns one page of the sheets that have been imported, by name.
func (c *Client) Imports(ctx context.Context, query wire.ImportQuery, page wire.Page) (wire.List[wire.Import], error) {
	return do(ctx, c, of(wire.OpListImports).with(wire.ImportsQuery{ImportQuery: query, Page: page}))
}

// Import returns one with the count of its rows.
func (c *Client) Import(ctx context.Context, query wire.ImportQuery, name string) (wire.Import, error) {
	return do(ctx, c, of(wire.OpGetImport).on(name).with(query))
}

// StartImport comes before the rows of a sheet, each time that it is imported.
func (c *Client) StartImport(ctx context.Context, start wire.ImportStart) (wire.Import, error) {
	return do(ctx, c, of(wire.OpStartImport).sending(start))
}

// CheckReminderRows says what ImportReminders would do with each row, and stores nothing.
func (c *Client) CheckReminderRows(ctx context.Context, rules wire.ImportRules, rows []wire.NewReminder) (wire.ImportCheck, error) {
	return do(ctx, c, of(wire.OpCheckReminderRows).with(rules).sending(wire.ReminderBatch{Reminders: rows}))
}

// ImportReminders stores up to [wire.MaxImportRows] rows of an import, all or none. A row changes only the fields that the sheet
// has changed.
func (c *Client) ImportReminders(
	ctx context.Context, name string, rules wire.ImportRules, rows []wire.NewReminder,
) (wire.ImportResult, error) {
	query := wire.ImportRowsQuery{ImportInto: wire.ImportInto{Name: name}, ImportRules: rules}
	return do(ctx, c, of(wire.OpImportReminders).with(query).sending(wire.ReminderBatch{Reminders: rows}))
}

// CheckTaskRows says what ImportTasks would do with each row, and stores nothing.
func (c *Client) CheckTaskRows(ctx context.Context, rules wire.ImportRules, rows []wire.NewTask) (wire.ImportCheck, error) {
	return do(ctx, c, of(wire.OpCheckTaskRows).with(rules).sending(wire.TaskBatch{Tasks: rows}))
}

// ImportTasks is ImportReminders for tasks. Each needs an id.
func (c *Client) ImportTasks(ctx context.Context, name string, rules wire.ImportRules, rows []wire.NewTask) (wire.ImportResult, error) {
	query := wire.ImportRowsQuery{ImportInto: wire.ImportInto{Name: name}, ImportRules: rules}
	return do(ctx, c, of(wire.OpImportTasks).with(query).sending(wire.TaskBatch{Tasks: rows}))
}

// SearchRows returns one page of the rows that a search picks.
func (c *Client) SearchRows(ctx context.Context, search wire.RowSearch) (wire.List[wire.ImportedRow], error) {
	return do(ctx, c, of(wire.OpSearchRows).sending(search))
}

// NoteGoneRows tells of rows that have gone from a sheet, and may cancel them. After a retry, the count leaves out those of the first try.
func (c *Client) NoteGoneRows(ctx context.Context, gone wire.GoneRows) (wire.GoneResult, error) {
	return do(ctx, c, of(wire.OpNoteGoneRows).sending(gone))
}
