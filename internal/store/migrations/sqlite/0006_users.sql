-- +goose Up

CREATE TABLE users (
    name         TEXT    NOT NULL PRIMARY KEY, -- across namespaces, since signing in names none
    namespace    TEXT    NOT NULL,
    role         TEXT    NOT NULL,
    password     TEXT    NOT NULL, -- its argon2id hash; empty for single sign-on
    created_at   INTEGER NOT NULL,
    created_by   TEXT    NOT NULL,
    signed_in_at INTEGER NOT NULL  -- 0 until the first time
) STRICT, WITHOUT ROWID;

-- Who is signed in, and the links that have yet to be used.
CREATE TABLE sessions (
    hash       BLOB    NOT NULL PRIMARY KEY,
    kind       TEXT    NOT NULL, -- user, link, first link, or guest for one who came by a link
    name       TEXT    NOT NULL, -- the user's, or that of whoever made the link
    namespace  TEXT    NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Recent guesses at passwords.
CREATE TABLE guesses (
    bucket  BLOB    NOT NULL PRIMARY KEY, -- hashed, since people type passwords where the name goes
    made    INTEGER NOT NULL,
    ends_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
