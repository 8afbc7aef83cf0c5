package client

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/duly-scheduler/duly/wire"
)

// Apply saves many definitions, all or none, and reports on each in order.
func (c *Client) Apply(ctx context.Context, apply wire.Apply) (wire.ApplyResult, error) {
	return do(ctx, c, of(wire.OpApply).sending(apply))
}

// SaveDefinition makes or updates a definition from a JSON object. The same content makes no new version.
func (c *Client) SaveDefinition(
	ctx context.Context, kind wire.Kind, name string, document json.RawMessage, conditions ...Condition,
) (wire.Definition, error) {
	return do(ctx, c, of(wire.OpSaveDefinition(kind)).on(name).sending(wire.Document{RawMessage: document}).when(conditions))
}

// Definition returns the current version of a definition, with its secrets masked.
func (c *Client) Definition(ctx context.Context, kind wire.Kind, name string) (wire.Definition, error) {
	return do(ctx, c, of(wire.OpGetDefinition(kind)).on(name))
}

// DefinitionAt returns one version of a definition, even of a deleted one.
func (c *Client) DefinitionAt(ctx context.Context, kind wire.Kind, name string, version int64) (wire.Definition, error) {
	if version < 1 {
		return wire.Definition{}, errors.New("versions count from 1")
	}
	return do(ctx, c, of(wire.OpGetDefinition(kind)).on(name).with(wire.VersionQuery{Version: version}))
}

// Definitions returns one page of the definitions of a kind.
func (c *Client) Definitions(ctx context.Context, kind wire.Kind, page wire.Page) (wire.List[wire.Definition], error) {
	return do(ctx, c, of(wire.OpListDefinitions(kind)).with(page))
}

// DeleteDefinition removes a definition that nothing refers to.
func (c *Client) DeleteDefinition(ctx context.Context, kind wire.Kind, name string, conditions ...Condition) error {
	_, err := do(ctx, c, of(wire.OpDeleteDefinition(kind)).on(name).when(conditions))
	return err
}

// DeleteContact is DeleteDefinition for a contact, which also hands over or cancels their open reminders, and counts them.
func (c *Client) DeleteContact(
	ctx context.Context, name string, deletion wire.ContactDeletion, conditions ...Condition,
) (wire.ReleasedReminders, error) {
	return do(ctx, c, of(wire.OpDeleteContact).on(name).with(deletion).when(conditions))
}

// Versions returns one page of a definition's versions, newest first.
func (c *Client) Versions(ctx context.Context, kind wire.Kind, name string, page wire.Page) (wire.List[wire.Definition], error) {
	return do(ctx, c, of(wire.OpListVersions(kind)).on(name).with(page))
}

// Rollback saves an earlier version of a definition again, as its newest.
func (c *Client) Rollback(
	ctx context.Context, kind wire.Kind, name string, rollback wire.Rollback, conditions ...Condition,
) (wire.Definition, error) {
	return do(ctx, c, of(wire.OpRollback(kind)).on(name).sending(rollback).when(conditions))
}

// PauseTarget stops deliveries to a target. Its tasks wait.
func (c *Client) PauseTarget(ctx context.Context, name string, options ...PauseOption) (wire.Definition, error) {
	return do(ctx, c, of(wire.OpPause(wire.KindTarget)).on(name).sending(pauseRequest(options)))
}

// ResumeTarget lets deliveries to a paused target go on.
func (c *Client) ResumeTarget(ctx context.Context, name string, options ...PauseOption) (wire.Definition, error) {
	return do(ctx, c, of(wire.OpResume(wire.KindTarget)).on(name).sending(pauseRequest(options)))
}

// Schema returns the JSON Schema of a kind of definition.
func (c *Client) Schema(ctx context.Context, kind wire.Kind) (json.RawMessage, error) {
	return do(ctx, c, of(wire.OpGetSchema(kind)))
}

// Audit returns one page of the audit log, newest first.
func (c *Client) Audit(ctx context.Context, query wire.AuditQuery, page wire.Page) (wire.List[wire.AuditEntry], error) {
	return do(ctx, c, of(wire.OpListAudit).with(wire.AuditEntriesQuery{AuditQuery: query, Page: page}))
}
