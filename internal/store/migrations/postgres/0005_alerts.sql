-- +goose Up

-- When something that concerns the whole cluster last happened.
CREATE TABLE marks (
    name    TEXT   NOT NULL PRIMARY KEY,
    at      BIGINT NOT NULL,
    value   BIGINT NOT NULL,
    made_by TEXT   NOT NULL
) WITH (fillfactor = 20);

-- A row for each subject that an alert finds amiss, until someone has been told that it has cleared.
CREATE TABLE firings (
    alert     BIGINT NOT NULL, -- its definition's id
    namespace TEXT COLLATE "C" NOT NULL,
    subject   TEXT COLLATE "C" NOT NULL, -- a kind, a space and a name
    state     TEXT   NOT NULL, -- as JSON
    PRIMARY KEY (namespace, alert, subject)
) WITH (fillfactor = 50);
