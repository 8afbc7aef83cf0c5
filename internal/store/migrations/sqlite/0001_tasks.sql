-- The same tables as in ../postgres, where they are described.

-- +goose Up

CREATE TABLE installation (
    id               TEXT    NOT NULL PRIMARY KEY,
    catalog_revision INTEGER NOT NULL
) STRICT;
INSERT INTO installation VALUES ('', 0);

CREATE TABLE namespaces (
    name       TEXT    PRIMARY KEY,
    created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE tokens (
    id         TEXT    PRIMARY KEY,
    namespace  TEXT    NOT NULL,
    name       TEXT    NOT NULL,
    role       TEXT    NOT NULL,
    hash       BLOB    NOT NULL UNIQUE,
    created_at INTEGER NOT NULL,
    created_by TEXT    NOT NULL,
    revoked_at INTEGER NOT NULL
) STRICT;

CREATE TABLE audit (
    id        INTEGER PRIMARY KEY,
    namespace TEXT    NOT NULL,
    at        INTEGER NOT NULL,
    actor     TEXT    NOT NULL,
    action    TEXT    NOT NULL,
    kind      TEXT    NOT NULL,
    name      TEXT    NOT NULL,
    version   INTEGER NOT NULL,
    detail    TEXT    NOT NULL
) STRICT;
CREATE INDEX audit_by_namespace ON audit (namespace, id);
CREATE INDEX audit_by_kind ON audit (namespace, lower(kind), id);
CREATE INDEX audit_by_name ON audit (namespace, name, id);
CREATE INDEX audit_by_actor ON audit (namespace, actor, id);
CREATE INDEX audit_of_strangers ON audit (at) WHERE action = 'fail to sign in';

CREATE TABLE definitions (
    id        INTEGER PRIMARY KEY,
    namespace TEXT    NOT NULL,
    kind      TEXT    NOT NULL,
    name      TEXT    NOT NULL,
    version   INTEGER NOT NULL,
    deleted   INTEGER NOT NULL,
    revision  INTEGER NOT NULL,
    UNIQUE (namespace, kind, name)
) STRICT;
CREATE INDEX definitions_by_revision ON definitions (kind, revision);

CREATE TABLE definition_versions (
    definition INTEGER NOT NULL,
    version    INTEGER NOT NULL,
    document   TEXT    NOT NULL,
    saved_at   INTEGER NOT NULL,
    saved_by   TEXT    NOT NULL,
    PRIMARY KEY (definition, version)
) STRICT;

CREATE TABLE definition_references (
    referrer INTEGER NOT NULL,
    referent INTEGER NOT NULL,
    PRIMARY KEY (referrer, referent)
) STRICT, WITHOUT ROWID;
CREATE INDEX definition_references_by_referent ON definition_references (referent);

CREATE TABLE tasks (
    seq           INTEGER PRIMARY KEY,
    target        INTEGER NOT NULL,
    due_at        INTEGER NOT NULL,
    expires_after INTEGER NOT NULL,
    created_at    INTEGER NOT NULL,
    timed_at      INTEGER NOT NULL,
    owner         INTEGER NOT NULL,
    version       INTEGER NOT NULL,
    booking       INTEGER NOT NULL,
    priority      INTEGER NOT NULL,
    namespace     TEXT    NOT NULL,
    id            TEXT    NOT NULL,
    delivery_id   BLOB    NOT NULL,
    request_hash  BLOB    NOT NULL,
    created_by    TEXT    NOT NULL,
    traceparent   TEXT    NOT NULL,
    labels        TEXT    NOT NULL,
    terms         TEXT    NOT NULL,
    payload       BLOB,
    UNIQUE (namespace, id)
) STRICT;

CREATE TABLE task_labels (
    namespace TEXT    NOT NULL,
    label     TEXT    NOT NULL,
    due_at    INTEGER NOT NULL,
    task      INTEGER NOT NULL,
    PRIMARY KEY (namespace, label, due_at, task)
) STRICT, WITHOUT ROWID;

CREATE TABLE task_changes (
    task    INTEGER NOT NULL,
    version INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    actor   TEXT    NOT NULL,
    action  TEXT    NOT NULL,
    detail  TEXT    NOT NULL,
    PRIMARY KEY (task, version)
) STRICT, WITHOUT ROWID;

-- Rows lie in the order in which they are claimed, so that a claim is one scan and one range update.
CREATE TABLE queue (
    target     INTEGER NOT NULL,
    priority   INTEGER NOT NULL,
    run_at     INTEGER NOT NULL,
    task       INTEGER NOT NULL,
    due_at     INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    lease      INTEGER NOT NULL,
    attempts   INTEGER NOT NULL,
    tries      INTEGER NOT NULL,
    sending    INTEGER NOT NULL,
    unknown    INTEGER NOT NULL,
    awaiting   INTEGER NOT NULL,
    prefer     INTEGER NOT NULL,
    sent_at    INTEGER NOT NULL,
    nodes      TEXT    NOT NULL,
    PRIMARY KEY (target, priority, run_at, task)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX queue_by_due_time ON queue (target, due_at, task);
CREATE INDEX queue_by_expiry ON queue (expires_at) WHERE expires_at > 0;

CREATE TABLE endings (
    task        INTEGER PRIMARY KEY,
    target      INTEGER NOT NULL,
    due_at      INTEGER NOT NULL,
    finished_at INTEGER NOT NULL,
    attempts    INTEGER NOT NULL,
    state       INTEGER NOT NULL,
    reason      TEXT    NOT NULL,
    result      BLOB
) STRICT;
CREATE INDEX endings_by_state ON endings (target, state, due_at, task);
CREATE INDEX endings_to_prune ON endings (finished_at) WHERE state <> 5;

CREATE TABLE attempts (
    task        INTEGER NOT NULL,
    number      INTEGER NOT NULL,
    started_at  INTEGER NOT NULL,
    duration    INTEGER NOT NULL,
    delivery_id BLOB    NOT NULL,
    node        TEXT    NOT NULL,
    guard       TEXT    NOT NULL, -- its verdict, or empty
    outcome     TEXT    NOT NULL,
    detail      TEXT    NOT NULL,
    output      TEXT    NOT NULL,
    PRIMARY KEY (task, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE ledger (
    target  INTEGER NOT NULL,
    minute  INTEGER NOT NULL,
    measure INTEGER NOT NULL,
    tasks   INTEGER NOT NULL,
    peak    INTEGER NOT NULL,
    PRIMARY KEY (target, minute, measure)
) STRICT, WITHOUT ROWID;

CREATE TABLE ledger_deltas (
    id      INTEGER PRIMARY KEY,
    target  INTEGER NOT NULL,
    minute  INTEGER NOT NULL,
    measure INTEGER NOT NULL,
    tasks   INTEGER NOT NULL,
    peak    INTEGER NOT NULL
) STRICT;

CREATE TABLE gates (
    target INTEGER PRIMARY KEY,
    state  TEXT    NOT NULL
) STRICT;

CREATE TABLE nodes (
    id         INTEGER PRIMARY KEY,
    name       TEXT    NOT NULL,
    labels     TEXT    NOT NULL,
    term       INTEGER NOT NULL,
    renewals   INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    renewed_at INTEGER NOT NULL,
    goroutines INTEGER NOT NULL,
    memory     INTEGER NOT NULL,
    skew       INTEGER NOT NULL,
    stuck      TEXT    NOT NULL,
    lapsed     INTEGER NOT NULL
) STRICT;
