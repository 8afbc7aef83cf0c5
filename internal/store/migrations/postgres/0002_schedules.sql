-- +goose Up

-- How far each schedule has got. Whoever changes a schedule's runs holds its row.
CREATE TABLE schedules (
    id         BIGINT  PRIMARY KEY, -- its definition's
    version    BIGINT  NOT NULL, -- the one whose times are being worked through
    position   BIGINT  NOT NULL, -- every occurrence up to here is on record; it never moves back
    next_at    BIGINT  NOT NULL, -- when to look at it again
    forgotten  BIGINT  NOT NULL, -- runs up to here may have been pruned; 0 while none has
    deleted_at BIGINT  NOT NULL, -- of a schedule that is deleted
    trouble    TEXT    NOT NULL, -- why it is not keeping up, or empty
    namespace  TEXT    NOT NULL, -- this and the rest repeat the current version
    calendar   TEXT    NOT NULL,
    nodes      TEXT    NOT NULL,
    concurrent BOOLEAN NOT NULL  -- overlap is allowed
) WITH (fillfactor = 80);
CREATE INDEX schedules_in_order ON schedules (next_at);
CREATE INDEX schedules_by_position ON schedules (position);
CREATE INDEX schedules_in_trouble ON schedules (namespace) WHERE trouble <> '';
CREATE INDEX schedules_by_calendar ON schedules (namespace, calendar) WHERE calendar <> '';

-- A row for each shard of a run, which outlives its task; or one for a range of occurrences that have no tasks.
CREATE TABLE runs (
    schedule      BIGINT  NOT NULL,
    planned_at    BIGINT  NOT NULL,
    version       BIGINT  NOT NULL,
    task          BIGINT  NOT NULL, -- to be relied on only while it is open
    target        BIGINT  NOT NULL, -- with due_at, where the ledger counts it
    due_at        BIGINT  NOT NULL,
    deadline_at   BIGINT  NOT NULL, -- this and the next three are 0 for none
    started_at    BIGINT  NOT NULL,
    finished_at   BIGINT  NOT NULL,
    through       BIGINT  NOT NULL, -- a range's last occurrence
    shard         INTEGER NOT NULL,
    shards        INTEGER NOT NULL,
    held          BOOLEAN NOT NULL, -- it waits for an earlier run
    extra         BOOLEAN NOT NULL, -- it was asked for, at a time that was no occurrence
    cause         TEXT    NOT NULL, -- its trigger
    business_date TEXT    NOT NULL,
    state         TEXT    NOT NULL, -- empty while it is open
    reason        TEXT    NOT NULL,
    node          TEXT    NOT NULL,
    result        BYTEA,
    gaps          BYTEA, -- between a range's occurrences: varints, in pairs of a gap and how often it repeats
    PRIMARY KEY (schedule, planned_at, shard)
) WITH (fillfactor = 80);
CREATE INDEX runs_open ON runs (schedule, held, cause, planned_at) WHERE state = '';
CREATE INDEX runs_in_ranges ON runs (schedule, through) WHERE through > 0;
CREATE INDEX runs_passed_over ON runs (finished_at) WHERE state = 'expired';
