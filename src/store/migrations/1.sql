-- A column holds the row's field of the same name. JSON_TEXT is JSON; times are RFC 3339.
CREATE TABLE meta (
    id INTEGER PRIMARY KEY CHECK (id = 1) DEFAULT 1,
    last_run INTEGER, last_pause INTEGER, alive_at TEXT, closed BOOLEAN, away JSON_TEXT, reported_until TEXT,
    config_path TEXT, emissions JSON_TEXT
) WITHOUT ROWID;

CREATE TABLE agents (
    name TEXT PRIMARY KEY, origin TEXT, first_seen TEXT, watch JSON_TEXT, cursor TEXT, held BOOLEAN,
    last_event_at TEXT, last_tick_at TEXT, not_before TEXT, runs INTEGER, finished TEXT, failures INTEGER,
    skipped INTEGER, last_skip TEXT, notified TEXT, signs JSON_TEXT
);

CREATE TABLE pauses (
    id INTEGER PRIMARY KEY, agent TEXT, route JSON_TEXT, question JSON_TEXT, opened_at TEXT, expires_at TEXT,
    state TEXT, why TEXT, answer JSON_TEXT, answered_by TEXT, closed_at TEXT
);
CREATE INDEX pauses_by_close ON pauses (closed_at);

CREATE TABLE findings (
    agent TEXT, id TEXT, scanner TEXT, action TEXT, target TEXT, title TEXT, priority JSON_TEXT, cost JSON_TEXT,
    budget TEXT, moves TEXT, extra JSON_TEXT, state TEXT, attempts INTEGER, why TEXT, queued_at TEXT, place INTEGER,
    not_before TEXT, tried_at TEXT, failed_at TEXT, handled_at TEXT,
    PRIMARY KEY (agent, id)
);

CREATE TABLE metrics (
    agent TEXT, name TEXT, value JSON_TEXT, goal JSON_TEXT, better TEXT, first_at TEXT, read_at TEXT,
    changed_at TEXT, inferred BOOLEAN, declared BOOLEAN,
    PRIMARY KEY (agent, name)
) WITHOUT ROWID;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY, agent TEXT, finding TEXT, pid INTEGER, started_at TEXT, ended_at TEXT, ok BOOLEAN,
    summary TEXT, spend JSON_TEXT, reserved JSON_TEXT, budgets JSON_TEXT, exit_code INTEGER, ended_by TEXT,
    tail INTEGER
);
CREATE INDEX runs_by_end ON runs (ended_at);

CREATE TABLE ledgers (
    name TEXT PRIMARY KEY, unit TEXT, recent JSON_TEXT, day JSON_TEXT, day_ends TEXT, month JSON_TEXT,
    month_ends TEXT
);

CREATE TABLE own_budgets (agent TEXT, id TEXT, budget JSON_TEXT, updated_at TEXT, PRIMARY KEY (agent, id)) WITHOUT ROWID;

CREATE TABLE pins (agent TEXT, path TEXT, sha256 TEXT, text TEXT, PRIMARY KEY (agent, path));

CREATE TABLE checks (
    name TEXT PRIMARY KEY, ok BOOLEAN, detail TEXT, checked_at TEXT, failing_since TEXT, heal_fault TEXT
) WITHOUT ROWID;

-- Totals in millionths: by day for good, and by the second for as long as events are kept.
CREATE TABLE days (
    day TEXT, agent TEXT, kind TEXT, name TEXT, amount INTEGER, PRIMARY KEY (day, agent, kind, name)
) WITHOUT ROWID;
CREATE TABLE moments (
    at INTEGER, agent TEXT, kind TEXT, name TEXT, day TEXT, amount INTEGER, PRIMARY KEY (at, agent, kind, name)
) WITHOUT ROWID;

-- The log. `at` is in milliseconds. It has no index, so that writing it stays fast.
CREATE TABLE events (seq INTEGER PRIMARY KEY, at INTEGER, agent TEXT, json TEXT);

-- Hashes of event ids, eight bytes each. `upto` counts the agent's hashes through this row.
CREATE TABLE event_ids (agent TEXT, upto INTEGER, hashes BLOB, PRIMARY KEY (agent, upto));

-- Masked stderr. Run 0 is the agent's latest, whoever wrote it.
CREATE TABLE tails (agent TEXT, run INTEGER, lines JSON_TEXT, PRIMARY KEY (agent, run));

-- How far each reader of the log has got.
CREATE TABLE bookmarks (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
