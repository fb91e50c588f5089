//! Reports on their way out: to a caller, or into the state folder as Markdown.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::runtime::Handle;

use super::caller::Caller;
use super::diffstats;
use super::driver::Driver;
use super::hub::{Hub, HubMessage};
use super::reader::{self, Reader};
use crate::api::{Reply, Report};
use crate::engine::Input;
use crate::model::{Period, ReportText, WarningTopic, first_free};
use crate::present::ReportDraft;
use crate::store::Store;
use crate::{os, present};

const FOLDER: &str = "reports";

/// Begins each report on the main thread. Its records can be many and its diffstats take git, so
/// another thread finishes it.
pub struct ReportDesk {
    hub: Arc<Hub>,
    runtime: Handle,
    /// The periods of the daily reports that have been begun, and not written.
    unwritten: Vec<Period>,
}

impl ReportDesk {
    pub fn new(hub: Arc<Hub>, runtime: Handle) -> Self {
        Self {
            hub,
            runtime,
            unwritten: Vec::new(),
        }
    }

    /// Replies to a caller with the report of a period.
    pub fn answer(&self, period: Period, caller: Caller, store: &Store, driver: &Driver) {
        let draft = Reader::live(driver.engine(), store).draft_report(period);

        self.finish_elsewhere(draft, move |report, _| match report {
            Ok(report) => caller.reply(Reply::Report(report)),
            Err(error) => caller.reply(reader::store_unreadable(&error)),
        });
    }

    pub fn begin_daily(&mut self, period: Period, store: &Store, driver: &Driver) {
        let draft = Reader::live(driver.engine(), store).draft_report(period);

        self.unwritten.push(period);
        self.finish_elsewhere(draft, move |report, hub| {
            hub.send(HubMessage::DailyReportMade(period, report));
        });
    }

    /// Writes a daily report, and hands it to the engine to be sent. A failure is a warning.
    pub fn write_daily(
        &mut self,
        period: Period,
        report: anyhow::Result<Box<Report>>,
        driver: &mut Driver,
    ) {
        self.unwritten.retain(|unwritten| *unwritten != period);

        match report.and_then(|report| send_and_write(&report, self.hub.state(), driver)) {
            Ok(path) => {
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

    /// Writes the daily reports that have been begun, without their diffstats, since the supervisor
    /// is ending.
    pub fn write_unwritten(&mut self, store: &Store, driver: &mut Driver) {
        for period in self.unwritten.clone() {
            let report = Reader::live(driver.engine(), store).report(period);

            self.write_daily(period, report.map(Box::new), driver);
        }
    }

    fn finish_elsewhere(
        &self,
        draft: anyhow::Result<ReportDraft>,
        then: impl FnOnce(anyhow::Result<Box<Report>>, &Hub) + Send + 'static,
    ) {
        let hub = self.hub.clone();

        self.runtime.spawn_blocking(move || {
            then(draft.and_then(|draft| finish(draft, &hub)), &hub);
        });
    }
}

/// Finishes a report through a connection to the store of its own. It blocks.
fn finish(draft: ReportDraft, hub: &Hub) -> anyhow::Result<Box<Report>> {
    let mut report = reader::finish_report(draft, Store::read(hub.state())?.as_ref())?;
    diffstats::add(&mut report, hub.state(), hub.secrets().as_ref());

    Ok(Box::new(report))
}

/// Returns the path of the report's file. It is sent even if that cannot be written.
fn send_and_write(report: &Report, state: &Path, driver: &mut Driver) -> anyhow::Result<PathBuf> {
    let document = present::daily(report);
    let text = Arc::new(ReportText {
        markdown: present::to_markdown(&document),
        plain: present::to_plain_text(&document),
    });
    driver.step(Input::ReportWritten(text.clone()));

    let day = report.calendar.local(report.until).format("%Y-%m-%d");
    let path = free_path(state, &day.to_string());
    os::write_atomically(&path, text.markdown.as_bytes())?;

    Ok(path)
}

/// Returns a path for a day's report that overwrites no other.
fn free_path(state: &Path, day: &str) -> PathBuf {
    let path_of = |name: &str| state.join(FOLDER).join(format!("{name}.md"));
    let name = first_free(day, |name| !path_of(name).exists());

    path_of(&name)
}
