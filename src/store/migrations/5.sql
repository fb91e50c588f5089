-- The standing rules, and the latest id that one was given.
CREATE TABLE rules (
    id INTEGER PRIMARY KEY, decision TEXT, subject TEXT, agents TEXT, until TEXT, source TEXT,
    added_by TEXT, added_at TEXT, uses INTEGER, last_used_at TEXT
);
ALTER TABLE meta ADD COLUMN last_rule INTEGER NOT NULL DEFAULT 0;

-- The rule that answered a pause.
ALTER TABLE pauses ADD COLUMN rule INTEGER;
