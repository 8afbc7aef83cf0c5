-- +goose Up

-- When something that concerns the whole cluster last happened.
CREATE TABLE marks (
    name    TEXT    NOT NULL PRIMARY KEY,
    at      INTEGER NOT NULL,
    value   INTEGER NOT NULL,
    made_by TEXT    NOT NULL
) STRICT, WITHOUT ROWID;

-- A row for each subject that an alert finds amiss, until someone has been told that it has cleared.
CREATE TABLE firings (
    alert     INTEGER NOT NULL, -- its definition's id
    namespace TEXT    NOT NULL,
    subject   TEXT    NOT NULL, -- a kind, a space and a name
    state     TEXT    NOT NULL, -- as JSON
    PRIMARY KEY (namespace, alert, subject)
) STRICT, WITHOUT ROWID;
