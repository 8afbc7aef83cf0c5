-- The same tables as in ../postgres, where they are described.

-- +goose Up

CREATE TABLE schedules (
    id         INTEGER PRIMARY KEY,
    version    INTEGER NOT NULL,
    position   INTEGER NOT NULL,
    next_at    INTEGER NOT NULL,
    forgotten  INTEGER NOT NULL,
    deleted_at INTEGER NOT NULL,
    trouble    TEXT    NOT NULL,
    namespace  TEXT    NOT NULL,
    calendar   TEXT    NOT NULL,
    nodes      TEXT    NOT NULL,
    concurrent INTEGER NOT NULL
) STRICT;
CREATE INDEX schedules_in_order ON schedules (next_at);
CREATE INDEX schedules_by_position ON schedules (position);
CREATE INDEX schedules_in_trouble ON schedules (namespace) WHERE trouble <> '';
CREATE INDEX schedules_by_calendar ON schedules (namespace, calendar) WHERE calendar <> '';

CREATE TABLE runs (
    schedule      INTEGER NOT NULL,
    planned_at    INTEGER NOT NULL,
    version       INTEGER NOT NULL,
    task          INTEGER NOT NULL,
    target        INTEGER NOT NULL,
    due_at        INTEGER NOT NULL,
    deadline_at   INTEGER NOT NULL,
    started_at    INTEGER NOT NULL,
    finished_at   INTEGER NOT NULL,
    through       INTEGER NOT NULL,
    shard         INTEGER NOT NULL,
    shards        INTEGER NOT NULL,
    held          INTEGER NOT NULL,
    extra         INTEGER NOT NULL,
    cause         TEXT    NOT NULL,
    business_date TEXT    NOT NULL,
    state         TEXT    NOT NULL,
    reason        TEXT    NOT NULL,
    node          TEXT    NOT NULL,
    result        BLOB,
    gaps          BLOB,
    PRIMARY KEY (schedule, planned_at, shard)
) STRICT;
CREATE INDEX runs_open ON runs (schedule, held, cause, planned_at) WHERE state = '';
CREATE INDEX runs_in_ranges ON runs (schedule, through) WHERE through > 0;
CREATE INDEX runs_passed_over ON runs (finished_at) WHERE state = 'expired';
