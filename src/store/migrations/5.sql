-- The standing rules, and the latest id that one was given.
CREATE TABLE rules (
    id INTEGER PRIMARY KEY, decision TEXT, subject TEXT, agents TEXT, until TEXT, source TEXT,
    added_by TEXT, added_at TEXT, uses INTEGER, last_used_at TEXT
);
ALTER TABLE meta ADD COLUMN last_rule INTEGER NOT NULL DEFAULT 0;

-- The rule that answered a pause.
ALTER TABLE pauses ADD COLUMN rule INTEGER;

-- What has yet to reach `[notify]` or `[report] url`.
CREATE TABLE notices (matter TEXT PRIMARY KEY, place INTEGER, owed_since TEXT, failures INTEGER);

-- The pauses whose notices ntfy has been sent, with a hash of each button's secret.
CREATE TABLE phone_notices (
    pause INTEGER PRIMARY KEY, sequence_id TEXT, topics_sha256 TEXT, buttons TEXT
);

-- The waits that services have asked for, and how far `reply_url` has been read.
ALTER TABLE meta ADD COLUMN notify_wait TEXT;
ALTER TABLE meta ADD COLUMN report_wait TEXT;
ALTER TABLE meta ADD COLUMN reply_cursor TEXT;

-- The causes and limits of which a notice went.
ALTER TABLE agents ADD COLUMN told_causes TEXT;
ALTER TABLE agents ADD COLUMN told_limits TEXT;

-- Whether the last notice of a check was of its failure. An earlier version sent each at once.
ALTER TABLE checks ADD COLUMN told_failing INTEGER NOT NULL DEFAULT 0;
UPDATE checks SET told_failing = 1 WHERE ok = 0;
