-- The current format, as the migrations leave it. They say what each column holds.

CREATE TABLE meta (
    id INTEGER PRIMARY KEY CHECK (id = 1) DEFAULT 1, last_run INTEGER, last_pause INTEGER, alive_at TEXT,
    closed BOOLEAN, away JSON_TEXT, reported_until TEXT, config_path TEXT, emissions JSON_TEXT,
    discover TEXT, last_rule INTEGER NOT NULL DEFAULT 0, notify_wait TEXT, report_wait TEXT,
    reply_cursor TEXT
) WITHOUT ROWID;

CREATE TABLE agents (
    name TEXT PRIMARY KEY, origin TEXT, first_seen TEXT, watch JSON_TEXT, cursor TEXT, held BOOLEAN,
    last_event_at TEXT, last_tick_at TEXT, not_before TEXT, runs INTEGER, finished TEXT, failures INTEGER,
    skipped INTEGER, last_skip TEXT, notified TEXT, signs JSON_TEXT, last_skip_subject TEXT DEFAULT 'other',
    goal TEXT, session TEXT, attached_at TEXT, day TEXT, repository TEXT, told_causes TEXT, told_limits TEXT
);

CREATE TABLE pauses (
    id INTEGER PRIMARY KEY, agent TEXT, route JSON_TEXT, question JSON_TEXT, opened_at TEXT, expires_at TEXT,
    state TEXT, why TEXT, answer JSON_TEXT, answered_by TEXT, closed_at TEXT, uneditable BOOLEAN DEFAULT 0,
    tool_call JSON_TEXT, rule INTEGER
);
CREATE INDEX pauses_by_close ON pauses (closed_at);

CREATE TABLE findings (
    agent TEXT, id TEXT, scanner TEXT, action TEXT, target TEXT, title TEXT, priority JSON_TEXT,
    cost JSON_TEXT, budget TEXT, moves TEXT, extra JSON_TEXT, state TEXT, attempts INTEGER, why TEXT,
    queued_at TEXT, place INTEGER, not_before TEXT, tried_at TEXT, failed_at TEXT, handled_at TEXT,
    PRIMARY KEY (agent, id)
);

CREATE TABLE metrics (
    agent TEXT, name TEXT, value JSON_TEXT, goal JSON_TEXT, better TEXT, first_at TEXT, read_at TEXT,
    changed_at TEXT, inferred BOOLEAN, declared BOOLEAN, standing TEXT, PRIMARY KEY (agent, name)
) WITHOUT ROWID;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY, agent TEXT, finding TEXT, pid INTEGER, started_at TEXT, ended_at TEXT,
    ok BOOLEAN, summary TEXT, spend JSON_TEXT, reserved JSON_TEXT, budgets JSON_TEXT, exit_code INTEGER,
    ended_by TEXT, tail INTEGER, outcome TEXT, session TEXT, estimated TEXT NOT NULL DEFAULT '{}', gap TEXT,
    last_words TEXT, identity TEXT
);
CREATE INDEX runs_by_end ON runs (ended_at);

CREATE TABLE ledgers (
    name TEXT PRIMARY KEY, unit TEXT, recent JSON_TEXT, day JSON_TEXT, day_ends TEXT, month JSON_TEXT,
    month_ends TEXT, total TEXT NOT NULL DEFAULT '0'
);

CREATE TABLE own_budgets (
    agent TEXT, id TEXT, budget JSON_TEXT, updated_at TEXT, PRIMARY KEY (agent, id)
) WITHOUT ROWID;

CREATE TABLE pins (
    agent TEXT, path TEXT, sha256 TEXT, text TEXT, PRIMARY KEY (agent, path)
);

CREATE TABLE checks (
    name TEXT PRIMARY KEY, ok BOOLEAN, detail TEXT, checked_at TEXT, failing_since TEXT, heal_fault TEXT,
    told_failing INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TABLE days (
    day TEXT, agent TEXT, kind TEXT, name TEXT, amount INTEGER, PRIMARY KEY (day, agent, kind, name)
) WITHOUT ROWID;

CREATE TABLE moments (
    at INTEGER, agent TEXT, kind TEXT, name TEXT, day TEXT, amount INTEGER,
    PRIMARY KEY (at, agent, kind, name)
) WITHOUT ROWID;

CREATE TABLE events (
    seq INTEGER PRIMARY KEY, at INTEGER, agent TEXT, json TEXT
);

CREATE TABLE event_ids (
    agent TEXT, upto INTEGER, hashes BLOB, PRIMARY KEY (agent, upto)
);

CREATE TABLE tails (
    agent TEXT, run INTEGER, lines JSON_TEXT, PRIMARY KEY (agent, run)
);

CREATE TABLE bookmarks (
    name TEXT PRIMARY KEY, value TEXT
) WITHOUT ROWID;

CREATE TABLE session_totals (
    session TEXT, unit TEXT, amount INTEGER, tokens JSON_TEXT, updated_at TEXT, PRIMARY KEY (session, unit)
);

CREATE TABLE milestones (
    seq INTEGER PRIMARY KEY, at INTEGER, agent TEXT, kind TEXT, json TEXT
);
CREATE INDEX milestones_by_time ON milestones (kind, at);
CREATE INDEX milestones_by_agent ON milestones (agent, kind, at);

CREATE TABLE filings (
    seq INTEGER PRIMARY KEY, at INTEGER, agent TEXT, id TEXT, action TEXT, title TEXT, state TEXT, why TEXT
);
CREATE INDEX filings_by_time ON filings (at);
CREATE INDEX filings_of_reports ON filings (agent, id, at) WHERE state = 'reported';

CREATE TABLE documents (
    agent TEXT, document TEXT, filter TEXT, read_at TEXT, fingerprints BLOB, findings TEXT, dropped TEXT,
    PRIMARY KEY (agent, document)
);

CREATE TABLE followed_logs (
    agent TEXT, path TEXT, cursor TEXT, last_line TEXT, streaks TEXT, PRIMARY KEY (agent, path)
);

CREATE TABLE recipes (
    agent TEXT PRIMARY KEY, recipe TEXT
);

CREATE TABLE followed_sessions (
    session TEXT PRIMARY KEY, positions TEXT, updated_at TEXT
);
CREATE INDEX runs_by_session ON runs (session) WHERE session IS NOT NULL;

CREATE TABLE rules (
    id INTEGER PRIMARY KEY, decision TEXT, subject TEXT, agents TEXT, until TEXT, source TEXT, added_by TEXT,
    added_at TEXT, uses INTEGER, last_used_at TEXT
);

CREATE TABLE notices (
    matter TEXT PRIMARY KEY, place INTEGER, owed_since TEXT, failures INTEGER
);

CREATE TABLE phone_notices (
    pause INTEGER PRIMARY KEY, sequence_id TEXT, topics_sha256 TEXT, buttons TEXT
);
