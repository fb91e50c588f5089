//! The queue: which finding is next, and where each outcome leaves it. Only a success is ever filed as handled.

use serde_json::json;

use super::*;
use crate::config::{Placeholders, Program, Prompt};
use crate::engine::findings::Obstacle;
use crate::engine::runs::Ending;

const LIMITS_IN_A_ROW: u32 = 3;

impl Agent {
    /// One tick: scan, then actions, then reports. Returns whether an action is waiting for budget.
    pub(super) fn work_queue(&mut self, world: &mut World, alarm: &Alarm) -> bool {
        if self.work.wanted && !self.work.reports_due {
            self.scan(world);
        }
        if self.work.is_scanning() {
            return false;
        }
        self.summarise(world);
        let waits = match self.pick(world).filter(|_| self.work.slots > 0) {
            Some(_) if !self.may_start(world, alarm) => false,
            Some(finding) => !self.start_action(&finding, world, alarm),
            None => {
                self.work.slots = 0;
                false
            }
        };
        if self.work.job.is_none() && std::mem::take(&mut self.work.reports_due) {
            self.file_reports(world);
            // The next tick may be due already.
            world.touch(&self.name);
        }
        waits
    }

    fn pick(&self, world: &World) -> Option<FindingRow> {
        let is_ready = |row: &&FindingRow| {
            row.scanner.is_some()
                && row.is_actionable()
                && row.is_in_queue()
                && row.not_before.is_none_or(|at| at <= world.now)
        };
        let first_in_line = self
            .work
            .first_in_line
            .as_ref()
            .and_then(|id| self.findings.get(id.as_str()))
            .filter(is_ready);
        first_in_line
            .or_else(|| {
                self.findings
                    .values()
                    .filter(is_ready)
                    .min_by_key(|row| row.queue_key())
            })
            .cloned()
    }

    /// False while its budget has no room. The tick's slot is kept, so it starts as soon as there is.
    fn start_action(&mut self, finding: &FindingRow, world: &mut World, alarm: &Alarm) -> bool {
        let need = self.need_of(finding, world);
        let Some(Ok(task)) = self
            .spec
            .action(&finding.action)
            .map(|task| filled(task, finding))
        else {
            return true;
        };
        if !self.fits(&need, Some(&finding.id), world, alarm) {
            self.work.first_in_line = Some(finding.id.to_string());
            return false;
        }
        (self.work.slots, self.work.first_in_line) = (self.work.slots - 1, None);
        self.fact(
            Fact::Picked {
                finding: finding.id.clone(),
                action: finding.action.clone(),
            },
            world,
        );
        let mut job = Job::new(Some(finding.id.to_string()), task, need);
        job.placeholders = Some(placeholders(finding));
        self.begin(job);
        true
    }

    /// What keeps this finding's action from running, other than its cost.
    pub fn hindrance(&self, finding: &FindingRow, task: &Task, world: &World) -> Option<Obstacle> {
        let unmeasurable = self
            .unmeasurable_unit(task, world)
            .filter(|_| finding.cost.is_none());
        let unmeasurable =
            unmeasurable.map(|(_, unit)| format!("its spend in {unit} cannot be measured"));
        let misread = || {
            placeholders(finding)
                .objection_to(task)
                .map(Obstacle::Misread)
        };
        self.missing_for(&ConfigPart::Action(finding.action.clone()))
            .or(unmeasurable)
            .or(finding
                .lacks_its_secret()
                .then(|| "it holds a secret, which the next scan brings back".into()))
            .map(Obstacle::Other)
            .or_else(misread)
    }

    fn file_reports(&mut self, world: &mut World) {
        let is_due =
            |row: &&FindingRow| row.scanner.is_some() && !row.is_actionable() && row.is_in_queue();
        let mut due: Vec<&FindingRow> = self.findings.values().filter(is_due).collect();
        due.sort_by_key(|row| row.queue_key());
        let due: Vec<FindingId> = due.into_iter().map(|row| row.id.clone()).collect();
        for id in &due {
            self.file_as_handled(id, FindingState::Reported, world);
        }
        let has_actions = self
            .findings
            .values()
            .any(|row| row.is_actionable() && row.state < FindingState::Resolved);
        let rounds = if self.summary.reports > 0 && !has_actions {
            self.row.health.report_rounds + 1
        } else {
            0
        };
        self.signs().report_rounds = rounds;
    }

    pub fn file_as_handled(&mut self, id: &str, state: FindingState, world: &mut World) {
        let Some(row) = self.findings.edit(id) else {
            return;
        };
        let cooldown = self
            .spec
            .action(&row.action)
            .map_or(&self.spec.settings, |task| &task.settings)
            .cooldown;
        (row.handled_at, row.not_before, row.failed_at) =
            (Some(world.now), Some(world.now + cooldown), None);
        let action = row.action.clone();
        self.refile(id, state, None, world);
        self.count_handling(state, &action, world.now, world);
    }

    /// Returns the action's name.
    pub(super) fn mark_running(&mut self, id: &str, world: &mut World) -> String {
        let Some(row) = self.findings.edit(id) else {
            return String::new();
        };
        (row.attempts, row.tried_at, row.failed_at, row.not_before) =
            (row.attempts + 1, Some(world.now), None, None);
        let action = row.action.clone();
        self.refile(id, FindingState::Running, None, world);
        action
    }

    pub(super) fn action_ended(
        &mut self,
        id: &str,
        ending: &Ending,
        settings: &Settings,
        world: &mut World,
    ) {
        let (why, not_before) = match ending {
            Ending::Succeeded => return self.file_as_handled(id, FindingState::Done, world),
            Ending::Failed(why) => {
                return self.back_off(id, FindingState::Failed, why.clone(), settings, world);
            }
            Ending::Deferred(why) => {
                self.give_way(id);
                (
                    why.clone(),
                    self.row
                        .health
                        .rate_limit
                        .as_ref()
                        .map(|limited| limited.until.unwrap_or_default()),
                )
            }
            Ending::Stopped => (
                "its run was stopped".into(),
                Some(world.now + settings.backoff).filter(|_| !world.closing),
            ),
        };
        // Nobody was at fault, so the attempt does not count toward parking.
        if let Some(row) = self.findings.edit(id) {
            (row.attempts, row.not_before) = (row.attempts.saturating_sub(1), not_before);
        }
        self.refile(id, FindingState::Queued, Some(why), world);
    }

    /// A limit that keeps coming back may be this finding's own, so another gets the next turn.
    fn give_way(&mut self, id: &str) {
        if self
            .row
            .health
            .rate_limit
            .as_ref()
            .is_some_and(|limited| limited.in_a_row >= LIMITS_IN_A_ROW)
        {
            let others = self
                .findings
                .values()
                .filter(|row| row.id != id && row.is_actionable() && row.is_in_queue());
            let longest_untried = others.min_by_key(|row| (row.tried_at, row.queue_key()));
            self.work.first_in_line = longest_untried
                .map(|row| row.id.clone())
                .as_deref()
                .map(String::from);
        }
    }

    pub(super) fn back_off(
        &mut self,
        id: &str,
        state: FindingState,
        why: String,
        settings: &Settings,
        world: &mut World,
    ) {
        let Some(row) = self.findings.edit(id) else {
            return;
        };
        row.attempts += u32::from(state == FindingState::Refused);
        let is_spent = row.attempts >= settings.max_attempts;
        row.failed_at = Some(world.now);
        row.not_before = (!is_spent).then(|| world.now + settings.backoff_after(row.attempts));
        let action = row.action.clone();
        self.count_handling(state, &action, world.now, world);
        self.refile(
            id,
            if is_spent {
                FindingState::Parked
            } else {
                state
            },
            Some(why),
            world,
        );
    }

    /// The operator turned the action down, so the finding rests before it is put to them again.
    pub(super) fn pass_over(&mut self, id: &str, why: String, world: &mut World) {
        let Some(row) = self.findings.edit(id).filter(|row| row.state.is_pending()) else {
            return;
        };
        (row.not_before, row.failed_at) = (Some(world.now + self.spec.settings.cooldown), None);
        self.refile(id, FindingState::Refused, Some(why), world);
    }

    /// A crash left it unknown how far the action got.
    pub(super) fn cut_off(&mut self, id: &str, world: &mut World) {
        let Some(action) = self.findings.get(id).map(|row| row.action.clone()) else {
            return;
        };
        if self
            .spec
            .action(&action)
            .is_some_and(|task| task.settings.idempotent)
        {
            return self.refile(
                id,
                FindingState::Queued,
                Some("cut off by a crash; safe to run again".into()),
                world,
            );
        }
        self.refile(
            id,
            FindingState::Parked,
            Some("cut off by a crash; the operator decides whether it runs again".into()),
            world,
        );
        if world.acts() {
            let detail = "It may have done part of its work. Resume runs it again; cancel skips it.\n\
                          Set idempotent = true on the action to have it queued again unasked.";
            self.raise(
                Gate::CutOff(id.into()),
                format!("had {action} for {id} cut off by a crash."),
                detail.into(),
                world,
            );
        }
    }

    pub fn recover_queue(&mut self, world: &mut World) {
        let running = self
            .findings
            .values()
            .filter(|row| row.scanner.is_some() && row.state == FindingState::Running);
        for id in &running.map(|row| row.id.clone()).collect::<Vec<_>>() {
            self.cut_off(id, world);
        }
    }

    /// The finding is out of the queue, so its failure no longer bears on the agent.
    pub(super) fn absolve(&mut self, id: &str, world: &mut World) {
        if self
            .row
            .health
            .failure
            .as_ref()
            .is_some_and(|failure| failure.finding.as_deref() == Some(id))
        {
            self.signs().failure = None;
        }
        let is_current = self
            .work
            .job
            .take_if(|job| {
                job.finding.as_deref() == Some(id) && !job.has_process() && job.is_unadmitted()
            })
            .is_some();
        let is_moot = |pause: &PauseRow| match &pause.route {
            Route::Gate(Gate::CutOff(finding)) => finding == id,
            route => is_current && matches!(route, Route::Gate(Gate::Approval | Gate::Pin)),
        };
        world.close_pauses(
            |pause| *pause.agent == *self.name && is_moot(pause),
            PauseState::Withdrawn,
            "the finding was dealt with",
        );
    }

    fn idle_finding(&self, id: &str) -> Result<&FindingRow, String> {
        let nearest = || {
            words::nearest(id, self.findings.keys().map(FindingId::as_str))
                .map(|it| format!("did you mean `{it}`?"))
        };
        let unknown = || {
            format!(
                "{} has no finding `{id}`\nhelp: {}",
                self.name,
                nearest().unwrap_or("see `dogwatch findings`".into())
            )
        };
        match self.findings.get(id).ok_or_else(unknown)? {
            row if row.state == FindingState::Running && row.scanner.is_some() => {
                Err(format!("`{id}` is running"))
            }
            row => Ok(row),
        }
    }

    pub fn retry(&mut self, id: &str, world: &mut World) -> Result<String, String> {
        match self.idle_finding(id)? {
            row if row.scanner.is_none() => {
                return Err(format!(
                    "{} works its own queue, so only it can retry `{id}`",
                    self.name
                ));
            }
            row if row.state == FindingState::Blocked => {
                return Err(format!(
                    "`{id}` is blocked: {}",
                    row.why.as_deref().unwrap_or_default()
                ));
            }
            _ => {}
        }
        if let Some(row) = self.findings.edit(id) {
            (row.attempts, row.not_before, row.failed_at) = (0, None, None);
        }
        self.refile(id, FindingState::Queued, None, world);
        let is_moot = |pause: &PauseRow| {
            pause.route == Route::Gate(Gate::Failures)
                || pause.route == Route::Gate(Gate::CutOff(id.into()))
        };
        world.close_pauses(
            |pause| *pause.agent == *self.name && is_moot(pause),
            PauseState::Withdrawn,
            "the finding was retried",
        );
        self.row.edit().failures = 0;
        (self.work.slots, self.work.first_in_line) = (self.work.slots.max(1), Some(id.into()));
        Ok(format!("`{id}` is queued"))
    }

    pub fn dismiss(&mut self, id: &str, world: &mut World) -> Result<String, String> {
        self.idle_finding(id)?;
        if let Some(row) = self.findings.edit(id) {
            (row.not_before, row.failed_at) = (None, None);
        }
        self.refile(id, FindingState::Dismissed, None, world);
        self.absolve(id, world);
        Ok(format!("`{id}` is dismissed; `retry` brings it back"))
    }
}

fn placeholders(finding: &FindingRow) -> Placeholders {
    let (id, target, title, _) = finding.text();
    Placeholders([
        id.into(),
        target.clone().unwrap_or_default(),
        title.clone().unwrap_or_default(),
    ])
}

/// The action with this finding's text in its arguments, prompt and environment.
fn filled(task: &Task, finding: &FindingRow) -> Result<Task, String> {
    let (values, mut task) = (placeholders(finding), task.clone());
    match &mut task.program {
        Program::Command(command) => *command = values.fill_command(command)?,
        Program::Stock(args) => *args = values.fill_arguments(args)?,
        Program::Http(_) => {}
    }
    for gate in [&mut task.before, &mut task.after].into_iter().flatten() {
        *gate = values.fill_command(gate)?;
    }
    if let Some(Prompt::Text(prompt)) = &mut task.prompt {
        *prompt = values.fill(prompt);
    }
    let FindingRow {
        action,
        priority,
        attempts,
        scanner,
        ..
    } = finding;
    let (id, target, title, extra) = finding.text();
    let mut json = json!({
        "id": id,
        "action": action,
        "target": target,
        "title": title,
        "priority": priority,
        "attempts": attempts,
        "scanner": scanner,
    });
    for (key, value) in extra {
        json[key] = value.clone();
    }
    task.settings
        .env
        .insert("DOGWATCH_FINDING".into(), json.to_string());
    task.settings
        .env
        .insert("DOGWATCH_TARGET".into(), target.clone().unwrap_or_default());
    Ok(task)
}
