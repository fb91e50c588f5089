-- What became of the run's work. An earlier run's is told by how it ended.
ALTER TABLE runs ADD COLUMN outcome TEXT;
UPDATE runs SET outcome = CASE
    WHEN ok = 1 THEN 'succeeded'
    WHEN ended_by = 'crash' THEN 'cut_off'
    WHEN ended_by = 'operator' THEN 'stopped'
    WHEN ended_by = 'budget' OR exit_code = 75 THEN 'deferred'
    ELSE 'failed'
END
WHERE ended_at IS NOT NULL;

-- The agent program's id for the run's session.
ALTER TABLE runs ADD COLUMN session TEXT;

-- What is known of the agent's `until`.
ALTER TABLE agents ADD COLUMN goal TEXT;

-- The metric's best, and its ups and downs since.
ALTER TABLE metrics ADD COLUMN standing TEXT;

-- Each session's running total in a unit, as far as it has been booked. The amount is in millionths.
CREATE TABLE session_totals (
    session TEXT, unit TEXT, amount INTEGER, tokens JSON_TEXT, updated_at TEXT,
    PRIMARY KEY (session, unit)
);

-- The part of its spend that is an estimate, and why some of its dollars are unknown, if they are.
ALTER TABLE runs ADD COLUMN estimated TEXT NOT NULL DEFAULT '{}';
ALTER TABLE runs ADD COLUMN gap TEXT;

-- The last that the agent said in the run.
ALTER TABLE runs ADD COLUMN last_words TEXT;

-- Copies of the facts that reports tell of, as the log has them. `at` is in milliseconds.
CREATE TABLE milestones (seq INTEGER PRIMARY KEY, at INTEGER, agent TEXT, kind TEXT, json TEXT);
CREATE INDEX milestones_by_time ON milestones (kind, at);
CREATE INDEX milestones_by_agent ON milestones (agent, kind, at);

-- Each time that a finding was done, failed or reported. `at` is in milliseconds.
CREATE TABLE filings (
    seq INTEGER PRIMARY KEY, at INTEGER, agent TEXT, id TEXT, action TEXT, title TEXT, state TEXT, why TEXT
);
CREATE INDEX filings_by_time ON filings (at);
CREATE INDEX filings_of_reports ON filings (agent, id, at) WHERE state = 'reported';

-- What each of an agent's documents gave when it was last read, so that none of it is repeated.
CREATE TABLE documents (
    agent TEXT, document TEXT, filter TEXT, read_at TEXT, fingerprints BLOB, findings TEXT, dropped TEXT,
    PRIMARY KEY (agent, document)
);

-- How far each agent's `log` has been read, and the errors that it has lately had.
CREATE TABLE followed_logs (
    agent TEXT, path TEXT, cursor TEXT, last_line TEXT, streaks TEXT,
    PRIMARY KEY (agent, path)
);

-- The agent's latest session, and since when that has been open in the operator's terminal.
ALTER TABLE agents ADD COLUMN session TEXT;
ALTER TABLE agents ADD COLUMN attached_at TEXT;

-- The folder, branch, model and task of the run's session.
ALTER TABLE runs ADD COLUMN identity TEXT;

-- All that has been charged to the budget.
ALTER TABLE ledgers ADD COLUMN total TEXT NOT NULL DEFAULT '0';

-- What `run` was given for an agent, without its environment.
CREATE TABLE recipes (agent TEXT PRIMARY KEY, recipe TEXT);

-- The agent's work, waits and faults in each of its last 24 hours, and the name of its repository.
ALTER TABLE agents ADD COLUMN day TEXT;
ALTER TABLE agents ADD COLUMN repository TEXT;
