-- The variables that name the agent programs' folders, while `dogwatch discover` is on.
ALTER TABLE meta ADD COLUMN discover TEXT;

-- How many records of each of a discovered session's logs have been taken in.
CREATE TABLE followed_sessions (session TEXT PRIMARY KEY, positions TEXT, updated_at TEXT);

-- Tells whether a session that is found was one of our own.
CREATE INDEX runs_by_session ON runs (session) WHERE session IS NOT NULL;
