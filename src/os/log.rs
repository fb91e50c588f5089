//! Sends `tracing` events and panics to the log in the state folder.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::fmt;
use std::io;
use std::panic::PanicHookInfo;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use chrono::SecondsFormat;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::FormatTime;
use tracing_subscriber::layer::SubscriberExt;

use super::clock::now;
use super::log_file::{LogFile, log_path, mask_log_with};
use super::process::environment;
use crate::text::Masker;

/// The variable that says how much is logged.
pub const LEVEL_VARIABLE: &str = "DOGWATCH_LOG";

const DEFAULT_LEVEL: LevelFilter = LevelFilter::INFO;

/// This process's log, once it has been started.
static LOG: OnceLock<Arc<LogFile>> = OnceLock::new();

/// Why there is no log.
#[derive(Debug, thiserror::Error)]
pub enum LogError {
    #[error(
        "{LEVEL_VARIABLE} is `{0}`, which is not a log level\n\
         help: use off, error, warn, info, debug or trace"
    )]
    UnknownLevel(String),

    #[error("nothing will be logged: cannot open {}: {cause}", path.display())]
    CannotOpen { path: PathBuf, cause: io::Error },
}

/// Logs this process's events and panics to a state folder, which must exist. Only the first call takes effect.
///
/// The secrets in this process's environment are masked. [`mask_log_with`] adds those that are learnt later.
pub fn start_log(state: &Path) -> Result<(), LogError> {
    let setting = std::env::var_os(LEVEL_VARIABLE).unwrap_or_default();
    let level = parse_level(&setting.to_string_lossy())?;

    let log = LogFile::open(state).map_err(|cause| LogError::CannotOpen {
        path: log_path(state),
        cause,
    })?;
    let log = Arc::new(log);

    // Libraries are left out, because they log the frames and credentials that pass through them.
    let own_events = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    // The formatter would report a failed write on stderr, which may be a terminal that is being drawn.
    let formatter = tracing_subscriber::fmt::layer()
        .with_timer(Stamp)
        .with_writer(log.clone())
        .log_internal_errors(false);
    let subscriber = tracing_subscriber::registry()
        .with(formatter)
        .with(own_events);

    if tracing::subscriber::set_global_default(subscriber).is_ok() {
        mask_own_environment();
        log_panics_to(LOG.get_or_init(|| log).clone());
    }

    Ok(())
}

/// Returns whether this process logs to the file that is in the state folder, if it logs at all.
pub fn is_log_in_place() -> bool {
    LOG.get().is_none_or(|log| log.is_in_place())
}

/// Has this process go on in a new log, after its file was removed or renamed.
pub fn reopen_log() -> io::Result<()> {
    LOG.get().map_or(Ok(()), |log| log.reopen())
}

fn parse_level(setting: &str) -> Result<LevelFilter, LogError> {
    match setting.trim().to_ascii_lowercase().as_str() {
        "" => Ok(DEFAULT_LEVEL),
        "off" => Ok(LevelFilter::OFF),
        "error" => Ok(LevelFilter::ERROR),
        "warn" => Ok(LevelFilter::WARN),
        "info" => Ok(LevelFilter::INFO),
        "debug" => Ok(LevelFilter::DEBUG),
        "trace" => Ok(LevelFilter::TRACE),
        _ => Err(LogError::UnknownLevel(setting.to_owned())),
    }
}

fn mask_own_environment() {
    let mut masker = Masker::default();
    masker.learn_variables(&environment(), &[]);

    mask_log_with(Arc::new(masker));
}

/// Writes every panic to the log, whatever the level, before the process aborts.
fn log_panics_to(log: Arc<LogFile>) {
    let print_to_stderr = std::panic::take_hook();

    std::panic::set_hook(Box::new(move |panic| {
        log_panic(&log, panic);

        // A background supervisor's stderr is the log, where the message must not appear again unmasked.
        if !log.is_stderr() {
            print_to_stderr(panic);
        }
    }));
}

fn log_panic(log: &LogFile, panic: &PanicHookInfo<'_>) {
    let thread = std::thread::current();
    let thread_name = thread.name().unwrap_or("unnamed");
    log.append(&format!("{Stamp} PANIC thread `{thread_name}` {panic}"));

    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured {
        for frame in backtrace.to_string().lines() {
            log.append(frame);
        }
    }
}

/// How each line begins: the time, and the id of the process, since several share the file.
struct Stamp;

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = now().to_rfc3339_opts(SecondsFormat::Millis, true);

        write!(f, "{time} [{}]", std::process::id())
    }
}

impl FormatTime for Stamp {
    fn format_time(&self, writer: &mut Writer<'_>) -> fmt::Result {
        write!(writer, "{self}")
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;
    use crate::os::open_log;

    #[test]
    fn a_level_is_read_in_any_case_and_an_empty_one_is_the_default() {
        assert_eq!(parse_level("DEBUG ").unwrap(), LevelFilter::DEBUG);
        assert_eq!(parse_level("off").unwrap(), LevelFilter::OFF);
        assert_eq!(parse_level("").unwrap(), LevelFilter::INFO);
    }

    /// The hook belongs to the whole process, so the test runs itself again as the process that panics.
    #[test]
    fn a_panic_is_logged_once_and_masked_even_with_the_log_off() {
        if let Some(state) = std::env::var_os("PANIC_IN") {
            start_log(Path::new(&state)).unwrap();
            panic!("lost hunter-two");
        }

        let state = tempfile::tempdir().unwrap();
        let this_test = std::thread::current().name().unwrap().to_owned();
        let child = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", &this_test, "--nocapture"])
            .env_clear()
            .env("PANIC_IN", state.path())
            .env("MY_TOKEN", "hunter-two")
            .env(LEVEL_VARIABLE, "off")
            .stderr(open_log(state.path()).unwrap())
            .output()
            .unwrap();
        assert!(!child.status.success());

        let log = std::fs::read_to_string(log_path(state.path())).unwrap();
        assert_eq!(log.lines().count(), 1, "{log}");
        assert!(log.contains("panicked at src/os/log.rs:"), "{log}");
        assert!(log.ends_with("lost [masked]\n"), "{log}");
    }
}
