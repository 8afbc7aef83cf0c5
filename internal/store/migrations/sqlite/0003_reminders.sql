-- The same tables as in ../postgres, where they are described.

-- +goose Up

CREATE TABLE signing_keys (
    purpose TEXT NOT NULL PRIMARY KEY,
    secret  BLOB NOT NULL
) STRICT;

CREATE TABLE reminders (
    seq        INTEGER PRIMARY KEY,
    policy     INTEGER NOT NULL,
    version    INTEGER NOT NULL,
    due_at     INTEGER NOT NULL,
    plan       INTEGER NOT NULL,
    first_plan INTEGER NOT NULL,
    shape      INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    namespace  TEXT    NOT NULL,
    id         TEXT    NOT NULL,
    state      TEXT    NOT NULL,
    updated_by TEXT    NOT NULL,
    content    TEXT    NOT NULL,
    activity   TEXT    NOT NULL,
    UNIQUE (namespace, id)
) STRICT;
CREATE INDEX reminders_in_order ON reminders (policy, state, due_at);

CREATE TABLE reminder_people (
    seq     INTEGER NOT NULL,
    policy  INTEGER NOT NULL,
    due_at  INTEGER NOT NULL,
    state   TEXT    NOT NULL,
    contact TEXT    NOT NULL,
    PRIMARY KEY (seq, contact)
) STRICT, WITHOUT ROWID;
CREATE INDEX reminder_people_in_order ON reminder_people (contact, policy, state, due_at, seq);

CREATE TABLE inbox (
    seq         INTEGER PRIMARY KEY,
    sent_at     INTEGER NOT NULL,
    read_at     INTEGER NOT NULL,
    namespace   TEXT    NOT NULL,
    contact     TEXT    NOT NULL,
    delivery_id TEXT    NOT NULL UNIQUE,
    message     TEXT    NOT NULL
) STRICT;
CREATE INDEX inbox_by_contact ON inbox (namespace, contact);
CREATE INDEX inbox_unread ON inbox (namespace, contact) WHERE read_at = 0;
