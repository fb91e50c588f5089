//! Writing the daily report into the state folder, as Markdown.

use std::path::{Path, PathBuf};

use super::driver::Driver;
use super::names;
use super::reader::Reader;
use crate::engine::Input;
use crate::model::{Period, Time, WarningTopic};
use crate::store::Store;
use crate::{os, present};

const FOLDER: &str = "reports";

/// Writes the report of a period, and hands it to the engine to be sent. A failure is a warning.
pub fn write(since: Time, until: Time, state: &Path, store: &Store, driver: &mut Driver) {
    let day = driver.config().calendar.local(until).format("%Y-%m-%d");
    let path = free_path(state, &day.to_string());

    match write_to(&path, Period::Between(since, until), store, driver) {
        Ok(()) => {
            tracing::info!(path = %path.display(), "wrote the daily report");
            driver.clear_warning(WarningTopic::Report);
        }
        Err(error) => {
            let text = format!("the report was not written: {error:#}");

            tracing::warn!("{text}");
            driver.warn(WarningTopic::Report, text);
        }
    }
}

/// The report is sent even if its file cannot be written.
fn write_to(path: &Path, period: Period, store: &Store, driver: &mut Driver) -> anyhow::Result<()> {
    let report = Reader::live(driver.engine(), store).report(period)?;
    let markdown = present::to_markdown(&present::daily(&report));

    driver.step(Input::ReportWritten(markdown.clone()));
    os::write_atomically(path, markdown.as_bytes())?;

    Ok(())
}

/// Returns a path for a day's report that overwrites no other.
fn free_path(state: &Path, day: &str) -> PathBuf {
    let path_of = |name: &str| state.join(FOLDER).join(format!("{name}.md"));
    let name = names::first_free(day, |name| !path_of(name).exists());

    path_of(&name)
}
