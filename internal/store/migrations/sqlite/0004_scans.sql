-- The same tables as in ../postgres, where they are described.

-- +goose Up

CREATE TABLE scans (
    id   INTEGER PRIMARY KEY,
    runs INTEGER NOT NULL
) STRICT;

CREATE TABLE scan_runs (
    scan       INTEGER NOT NULL,
    run        INTEGER NOT NULL,
    shard      INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    origin     TEXT    NOT NULL,
    report     TEXT    NOT NULL,
    PRIMARY KEY (scan, run, shard)
) STRICT;
CREATE INDEX scan_runs_by_origin ON scan_runs (origin);
CREATE INDEX scan_runs_to_prune ON scan_runs (created_at);

CREATE TABLE scan_positions (
    memory   INTEGER NOT NULL,
    shard    TEXT    NOT NULL,
    position TEXT    NOT NULL,
    PRIMARY KEY (memory, shard)
) STRICT;

CREATE TABLE scan_items (
    seq      INTEGER PRIMARY KEY AUTOINCREMENT,
    memory   INTEGER NOT NULL,
    gone_at  INTEGER NOT NULL,
    failing  INTEGER NOT NULL,
    key      TEXT    NOT NULL,
    shard    TEXT    NOT NULL,
    recall   TEXT    NOT NULL,
    snapshot BLOB,
    UNIQUE (key, memory)
) STRICT;
CREATE INDEX scan_items_listed ON scan_items (memory, shard, seq) WHERE gone_at = 0;
CREATE INDEX scan_items_failing ON scan_items (memory, shard) WHERE failing;
CREATE INDEX scan_items_to_forget ON scan_items (gone_at) WHERE gone_at > 0;

CREATE TABLE scan_sightings (
    memory INTEGER NOT NULL,
    part   INTEGER NOT NULL,
    shard  TEXT    NOT NULL,
    items  BLOB    NOT NULL,
    PRIMARY KEY (memory, shard, part)
) STRICT;

CREATE TABLE findings (
    seq      INTEGER PRIMARY KEY AUTOINCREMENT,
    scan     INTEGER NOT NULL,
    run      INTEGER NOT NULL,
    found_at INTEGER NOT NULL,
    key      TEXT    NOT NULL,
    decision TEXT    NOT NULL,
    finding  TEXT    NOT NULL
) STRICT;
-- The predicate is always true. It keeps a list of one decision off this index, where it would read past all the others.
CREATE INDEX findings_by_run ON findings (scan, run, seq) WHERE found_at >= 0;
CREATE INDEX findings_by_decision ON findings (scan, decision, run, seq);
CREATE INDEX findings_by_key ON findings (key, scan);

CREATE TABLE digest_lines (
    memory    INTEGER NOT NULL,
    finding   INTEGER NOT NULL,
    recipient TEXT    NOT NULL,
    PRIMARY KEY (memory, recipient, finding)
) STRICT;

CREATE TABLE digest_days (
    memory        INTEGER NOT NULL,
    recipient     TEXT    NOT NULL,
    business_date TEXT    NOT NULL,
    PRIMARY KEY (memory, recipient)
) STRICT;

CREATE TABLE judgements (
    scan     INTEGER NOT NULL,
    key      TEXT    NOT NULL,
    question TEXT    NOT NULL,
    answer   TEXT    NOT NULL,
    PRIMARY KEY (key, scan)
) STRICT;
