//! The fixed bounds. docs/limits.md states each one, and what happens beyond it.

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const GIB: u64 = 1 << 30;

pub const AGENTS: usize = 2_000;
pub const METRICS_PER_AGENT: usize = 200;
pub const FINDINGS_PER_AGENT: usize = 20_000;
/// Open tasks of a task file that become findings, and done ones that are known by their ids.
pub const TASKS_LISTED: usize = 9_000;
/// Lines of a task file in Markdown, and named things in one of JSON.
pub const TASK_FILE_ENTRIES: usize = 250_000;
/// Entries of one scan that are read.
pub const SCAN_ENTRIES: usize = 100_000;
/// Budgets that one agent keeps itself.
pub const BUDGETS_PER_AGENT: usize = 50;
/// Units in which one agent reports spend.
pub const UNITS_PER_AGENT: usize = 20;
/// Estimates of one run that keep their own time until the agent's figure replaces them.
pub const ESTIMATES_PER_RUN: usize = 10_000;
/// MCP servers that are remembered to be down.
pub const SERVERS_DOWN_PER_AGENT: usize = 50;

/// Standing rules in the config, and as many that are added.
pub const RULES: usize = 500;
/// Bytes of a rule's words, glob or tool.
pub const RULE_SUBJECT: usize = KIB;
/// Agents that one rule names.
pub const RULE_AGENTS: usize = 100;
/// Bytes of a command that rules read.
pub const RULED_COMMAND: usize = 8 * KIB;
/// Vertical bars in such a command, quoted or not.
pub const RULED_BARS: usize = 100;
/// Files of one edit that rules look at.
pub const RULED_FILES: usize = 200;
/// Rules that one card proposes.
pub const PROPOSED_RULES: usize = 8;
/// The latest pauses on which a new rule is tried.
pub const TRIED_PAUSES: usize = 10_000;

/// Documents of one agent.
pub const DOCUMENTS_PER_AGENT: usize = 50;
/// A document, or a progress file.
pub const DOCUMENT_BYTES: u64 = 64 * MIB as u64;
/// Events that one reading of a document gives.
pub const DOCUMENT_VALUES: usize = 50_000;
/// Findings that a document is remembered to have given before its last reading.
pub const DROPPED_FINDINGS: usize = 2_000;

/// Bytes at the end of a log that are read when it is first followed.
pub const LOG_BACKLOG: u64 = MIB as u64;
/// Bytes of a log that is read again when it is overwritten with the same text.
pub const LOG_REWRITE: u64 = 64 << 10;
/// Different errors that are counted in one log.
pub const LOG_ERRORS: usize = 100;

/// Globs in each list of `progress`.
pub const PROGRESS_GLOBS: usize = 200;

/// How many changes back a file counts as touched lately, and new prose can be taken back.
pub const RECENT_CHANGES: usize = 10;

/// Files that one measured change names.
pub const FILES_PER_CHANGE: usize = 10;

/// Files that are remembered of a stretch of busywork.
pub const BARREN_FILES: usize = 50;

pub const OPEN_PAUSES_PER_AGENT: usize = 250;
pub const OPEN_PAUSES: usize = 2_000;
/// Bytes of everything that one pause shows.
pub const PAUSE: usize = MIB;
/// Bytes of all open pauses together.
pub const OPEN_PAUSE_BYTES: usize = 64 * MIB;

/// Bytes that are read of the files that one pause asks leave to change.
pub const EDITED_FILE: usize = 4 * MIB;
/// Bytes of a diff that is drawn from those files. It leaves most of a pause to the tool's input.
pub const DIFF_FROM_FILES: usize = 256 * KIB;

/// Bytes that are kept of the fields that a pause carries under names of its own.
pub const PAUSE_FIELDS: usize = 64 * KIB;

/// Bytes that are kept of a message that comes in pieces.
pub const STREAMED_MESSAGE: usize = 256 * KIB;
/// Streamed tool calls that wait for their results, for each agent.
pub const OPEN_CALLS: usize = 128;
/// Bytes that are kept of the input of each.
pub const OPEN_CALL_INPUT: usize = 16 * KIB;

/// Bytes of a prompt or a message that the feed shows, and of a prompt that the log has.
pub const PROSE: usize = 128 * KIB;
/// Steps of an agent's own plan.
pub const PLAN_STEPS: usize = 100;
/// Bytes of the words of each.
pub const PLAN_TITLE: usize = 300;

/// Daily reports that wait for `[report] url`.
pub const OWED_REPORTS: usize = 7;
/// Notices that wait to be taken off the phone.
pub const OWED_WITHDRAWALS: usize = 2_000;
/// Bytes that are read of a service's reply to a notice.
pub const SERVICE_REPLY: usize = 64 * KIB;
/// Bytes of one line from `reply_url`.
pub const REPLY_LINE: usize = 64 * KIB;

/// Sessions that the hook remembers.
pub const HOOK_SESSIONS: usize = 256;
/// Tool calls that have yet to run, and notes that wait for one, in each of those sessions.
pub const HOOK_CALLS: usize = 64;

/// Bytes to which deltas may grow an AG-UI agent's state.
pub const AG_UI_STATE: usize = 16 * MIB;
/// Bytes of the messages that are kept of an AG-UI thread.
pub const AG_UI_HISTORY: usize = 32 * MIB;
pub const AG_UI_MESSAGES: usize = 10_000;

/// Bytes of a name or id.
pub const NAME: usize = 512;
/// Bytes of a finding's target, or of a resume token.
pub const ADDRESS: usize = 4 * KIB;

/// Event ids that are remembered for each agent, so that an event that is sent again counts once.
pub const EVENT_IDS: usize = 10_000;
/// Sub-agents' threads that are remembered for one Codex process.
pub const THREADS: usize = 1_000;
/// Sessions' running totals that are remembered, so that a resumed session is not booked twice.
pub const SESSION_TOTALS: usize = 2_000;
/// Discovered sessions whose place in their logs is remembered, so that none is billed twice.
pub const FOLLOWED_SESSIONS: usize = 2_000;
/// Discovered sessions that are listed at once.
pub const LISTED_SESSIONS: usize = 200;
/// Events that are shown of one reading of a session's logs. Of earlier ones, only the spend is kept.
pub const CAUGHT_UP_EVENTS: usize = 500;
/// Bytes of the records that those events may have come from.
pub const CAUGHT_UP_BYTES: usize = 8 * MIB;
/// Hours of an agent's work, waits and faults that are kept.
pub const DAY_HOURS: usize = 24;
/// Bytes of a prompt that stand for a session's task.
pub const TASK: usize = 200;
/// Bytes of what is said to an agent that has no process, until one has started.
pub const UNSAID: usize = MIB;
/// Files and folders that are searched for a session's log.
pub const SESSION_FILES: usize = 200_000;
/// Bytes that are read at either end of that log.
pub const SESSION_LOG_END: u64 = 2 * MIB as u64;
/// Folders below a program's own that are searched for logs.
pub const SESSION_FOLDER_DEPTH: usize = 16;
/// Bytes of a session's log that are read, after any decompression.
pub const SESSION_LOG: u64 = 64 * GIB;
/// Bytes of one of its lines.
pub const SESSION_LINE: usize = 32 * MIB;
/// Bytes of a session's log that is one JSON document.
pub const SESSION_DOCUMENT: u64 = 256 * MIB as u64;
/// Replies that are remembered, so that a copy of one is not counted again.
pub const COUNTED_REPLIES: usize = 10_000_000;
/// Models whose prices are remembered once they have been looked up.
pub const PRICED_MODELS: usize = 1_000;
/// Replies that `usage` reads from one log.
pub const REPLIES_PER_LOG: usize = 2_000_000;
/// Bytes of the index of `usage`.
pub const USAGE_INDEX: u64 = GIB;
/// Logs that `usage` reads at once. Each may hold a longest line in memory.
pub const USAGE_THREADS: usize = 8;
/// Warnings of one kind that `usage` gives in full.
pub const USAGE_WARNINGS: usize = 10;
/// Closed pauses and ended runs that the snapshot lists.
pub const HISTORY: usize = 100;
/// Bytes that are kept of a run's last words.
pub const LAST_WORDS: usize = 4 * KIB;
/// Runs, changes and filings of findings, each, that one report reads.
pub const REPORT_RECORDS: usize = 100_000;
/// Days of deltas that the console charts.
pub const CHART_DAYS: usize = 30;

/// Bytes of one line or message, unless `max_frame` is set.
pub const DEFAULT_MAX_FRAME: usize = 16 * MIB;
/// Bytes of stderr that a tail keeps, unless `max_tail` is set.
pub const DEFAULT_MAX_TAIL: usize = 256 * KIB;
/// Bytes of the store. Past this, the oldest events are pruned whatever the retention.
pub const STORE_BYTES: u64 = 4 * GIB;

/// Bytes of the output of a failing `until` that reach the next run.
pub const UNTIL_OUTPUT: usize = 8 * KIB;
/// Bytes of a prompt file that are searched for the name of a file that `until` lacks.
pub const PROMPT_SEARCHED: u64 = 1 << 20;
/// Bytes of a pinned file. All of it is hashed before each run.
/// A pinned file is hashed a block at a time, so its size costs only time.
pub const PINNED_FILE: u64 = 64 * GIB;
/// Bytes of a file of credentials, certificates or a key.
pub const CREDENTIAL_FILE: u64 = 8 * MIB as u64;
/// Bytes of one file in the spool.
pub const SPOOL_FILE: u64 = 256 * MIB as u64;
/// Bytes of a log that is piped to `replay`.
pub const PIPED_LOG: u64 = 16 * GIB;
/// Bytes of a config file.
pub const CONFIG_FILE: u64 = 16 * MIB as u64;
/// Bytes of a prompt file.
pub const PROMPT_FILE: usize = 8 * MIB;
/// Bytes of a prompt that is given as an argument. Linux takes 128 KiB, with an added space and a NUL.
pub const PROMPT_ARGUMENT: usize = 128 * KIB - 2;
/// Bytes from which a value is not put in a child's variable. The kernel refuses one much longer.
pub const VARIABLE: usize = 100_000;
/// Bytes of a plain program's output that `run --wait` prints.
pub const PRINTOUT: usize = 16 * MIB;
