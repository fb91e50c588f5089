//! Reports on their way out: to a caller, or into the state folder as Markdown.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::runtime::Handle;

use super::caller::Caller;
use super::driver::Driver;
use super::hub::{Hub, HubMessage};
use super::reader::{self, Reader};
use super::{diffstats, names};
use crate::api::{Reply, Report};
use crate::engine::Input;
use crate::model::{Period, Time, WarningTopic};
use crate::store::Store;
use crate::{os, present};

const FOLDER: &str = "reports";

/// Reads each report on the main thread, and has its diffstats measured on another.
pub struct ReportDesk {
    hub: Arc<Hub>,
    runtime: Handle,
    /// The daily reports that wait for their diffstats, by their end.
    unwritten: BTreeMap<Time, Report>,
}

impl ReportDesk {
    pub fn new(hub: Arc<Hub>, runtime: Handle) -> Self {
        Self {
            hub,
            runtime,
            unwritten: BTreeMap::new(),
        }
    }

    /// Replies to a caller with the report of a period.
    pub fn answer(&self, period: Period, caller: Caller, store: &Store, driver: &Driver) {
        match Reader::live(driver.engine(), store).report(period) {
            Ok(report) => {
                self.measure(report, move |report, _| caller.reply(Reply::Report(report)))
            }
            Err(error) => caller.reply(reader::store_unreadable(&error)),
        }
    }

    /// Begins a daily report. A failure is a warning.
    pub fn begin_daily(&mut self, period: Period, store: &Store, driver: &mut Driver) {
        let report = match Reader::live(driver.engine(), store).report(period) {
            Ok(report) => report,
            Err(error) => return warn_of(&error, driver),
        };

        if !diffstats::are_wanted(&report) {
            return self.write_daily(&report, driver);
        }

        self.unwritten.insert(report.until, report.clone());
        self.measure(report, |report, hub| {
            hub.send(HubMessage::ReportMeasured(report));
        });
    }

    /// Writes a daily report, and hands it to the engine to be sent even if that fails.
    pub fn write_daily(&mut self, report: &Report, driver: &mut Driver) {
        self.unwritten.remove(&report.until);

        let markdown = present::to_markdown(&present::daily(report));
        driver.step(Input::ReportWritten(markdown.clone()));

        let day = report.calendar.local(report.until).format("%Y-%m-%d");
        let path = free_path(self.hub.state(), &day.to_string());

        match os::write_atomically(&path, markdown.as_bytes()) {
            Ok(()) => {
                tracing::info!(path = %path.display(), "wrote the daily report");
                driver.clear_warning(WarningTopic::Report);
            }
            Err(error) => warn_of(&error.into(), driver),
        }
    }

    /// Writes the daily reports that still wait, as they are, since the supervisor is ending.
    pub fn finish(&mut self, driver: &mut Driver) {
        while let Some((_, report)) = self.unwritten.pop_first() {
            self.write_daily(&report, driver);
        }
    }

    fn measure(&self, mut report: Report, then: impl FnOnce(Box<Report>, &Hub) + Send + 'static) {
        let hub = self.hub.clone();

        self.runtime.spawn_blocking(move || {
            diffstats::add(&mut report, hub.state(), hub.secrets().as_ref());
            then(Box::new(report), &hub);
        });
    }
}

fn warn_of(error: &anyhow::Error, driver: &mut Driver) {
    let text = format!("the report was not written: {error:#}");

    tracing::warn!("{text}");
    driver.warn(WarningTopic::Report, text);
}

/// Returns a path for a day's report that overwrites no other.
fn free_path(state: &Path, day: &str) -> PathBuf {
    let path_of = |name: &str| state.join(FOLDER).join(format!("{name}.md"));
    let name = names::first_free(day, |name| !path_of(name).exists());

    path_of(&name)
}
