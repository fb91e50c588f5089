//! Scans: all of an agent's scanners side by side, and what their findings do to the queue.

use super::*;
use crate::engine::Launch;
use crate::engine::ingest::Channel;

/// Of a finding's own fields, this much is kept for `DOGWATCH_FINDING`.
const EXTRA_BYTES: usize = 32 << 10;

impl Agent {
    pub(super) fn scan(&mut self, world: &mut World) {
        (self.work.wanted, self.work.slots, self.work.reports_due) =
            (false, self.spec.settings.per_tick, true);
        for (name, task) in self.spec.clone().scanners() {
            let Settings { budgets, cost, .. } = task.settings.clone();
            if !cost.is_empty()
                && world
                    .shortfall(
                        &self.name,
                        &Need {
                            budgets: budgets.clone(),
                            cost: cost.clone(),
                        },
                    )
                    .is_some()
            {
                self.fact(
                    Fact::Refused {
                        finding: None,
                        why: format!("scanner {name} does not fit its budget"),
                    },
                    world,
                );
                continue;
            }
            for (unit, amount) in &cost {
                self.charge_for(&budgets, unit, *amount, world);
            }
            world.launch(
                Some(&self.name),
                Launch::new(Purpose::Scan(name.clone()), name, task.clone()),
            );
            self.work.scanning.insert(name.clone());
        }
    }

    /// A scan that failed, or printed rubbish, resolves nothing.
    pub(super) fn scan_ended(
        &mut self,
        scanner: &str,
        process: &Process,
        mut exit: Exit,
        world: &mut World,
    ) {
        self.work.scanning.remove(scanner);
        let stderr = if exit.stderr.is_empty() {
            String::new()
        } else {
            format!("; stderr: {}", exit.stderr)
        };
        let scanned = match std::mem::take(&mut exit.captured) {
            _ if process.ended_by == Some(EndedBy::Operator) => return,
            Captured::Scan(Ok(events)) if process.succeeded(&exit) => Ok(events),
            Captured::Scan(Err(why)) if process.succeeded(&exit) => {
                Err(format!("failed: {why}{stderr}"))
            }
            _ => Err(process.epitaph(&exit)),
        };
        let gave_up = |event: &Event| matches!(&event.body, Body::Result(outcome) if !outcome.ok);
        match scanned.and_then(|events| {
            if events.iter().any(gave_up) {
                Err(format!("reported failure{stderr}"))
            } else {
                Ok(events)
            }
        }) {
            Ok(events) => {
                self.signs().failed_scans.remove(scanner);
                self.row.edit().last_event_at = Some(world.now);
                self.take_scan(scanner, events, world);
            }
            Err(what) => {
                if self
                    .row
                    .health
                    .failed_scans
                    .get(scanner)
                    .is_none_or(|known| known.what != what)
                {
                    world.note(Some(&self.name), format!("scanner {scanner} {what}"));
                }
                self.signs().failed_scans.insert(
                    scanner.into(),
                    Failure {
                        at: world.now,
                        finding: None,
                        what,
                        misplaced: exit.misplaced,
                    },
                );
            }
        }
    }

    fn take_scan(&mut self, scanner: &str, events: Vec<Event>, world: &mut World) {
        let mut found = BTreeSet::new();
        for (place, event) in (0..).zip(events) {
            match &event.body {
                Body::Finding(update) if update.state == Some(FindingState::Resolved) => {}
                Body::Finding(update) => {
                    found.insert(update.id.clone());
                    self.found(scanner, place, event, world)
                        .unwrap_or_else(|why| self.skip(why, world));
                }
                Body::Result(_) => {}
                _ => self.hear(
                    event,
                    world.now,
                    &Channel {
                        process: None,
                        route: Route::Nowhere,
                        protocol: Protocol::Native,
                    },
                    world,
                ),
            }
        }
        self.resolve(
            |row| row.scanner.as_deref() == Some(scanner) && !found.contains(row.id.as_str()),
            world,
        );
        self.prune_findings(world.now);
    }

    /// A finding that is as it was leaves no trace in the store or the log.
    fn found(
        &mut self,
        scanner: &str,
        place: u32,
        mut event: Event,
        world: &mut World,
    ) -> Result<(), String> {
        let Body::Finding(update) = &mut event.body else {
            return Ok(());
        };
        update.state = None;
        let known = self.finding_row(&update.id, world.now)?;
        if let Some(owner) = known
            .scanner
            .as_ref()
            .filter(|owner| *owner != scanner && known.state != FindingState::Resolved)
        {
            let clash = || {
                format!(
                    "scanners {owner} and {scanner} give the id `{}` different actions; {owner}'s stands",
                    known.id
                )
            };
            return (update.action.as_deref().unwrap_or(REPORT) == known.action)
                .then_some(())
                .ok_or_else(clash);
        }
        let mut row = FindingRow {
            scanner: Some(scanner.into()),
            ..known.clone()
        };
        row.update((**update).clone());
        if serde_json::to_string(&event.extra).is_ok_and(|json| json.len() <= EXTRA_BYTES) {
            row.extra.clone_from(&event.extra);
        }
        row.unmasked = event.unmasked.take();
        let is_new = known.scanner.is_none();
        let is_rested = row.not_before.is_none_or(|at| at <= world.now);
        let comes_back = match row.state {
            FindingState::Running | FindingState::Dismissed => None,
            _ if row.action != known.action => Some(FindingState::Queued),
            FindingState::Done | FindingState::Reported | FindingState::Resolved if is_rested => {
                Some(FindingState::Queued)
            }
            FindingState::Resolved if row.handled_at < row.tried_at || row.handled_at.is_none() => {
                Some(FindingState::Queued)
            }
            FindingState::Resolved => Some(if row.is_actionable() {
                FindingState::Done
            } else {
                FindingState::Reported
            }),
            _ => None,
        };
        if is_new
            || (comes_back == Some(FindingState::Queued)
                && (is_rested || row.action != known.action))
        {
            (
                row.queued_at,
                row.place,
                row.attempts,
                row.not_before,
                row.failed_at,
            ) = (world.now, place, 0, None, None);
        }
        let id = row.id.clone();
        if is_new
            || (FindingRow {
                queued_at: known.queued_at,
                place: known.place,
                not_before: known.not_before,
                ..row.clone()
            }) != known
        {
            world.log(Some(&self.name), &event, world.now);
        }
        if row != known {
            self.findings.insert(id.clone(), row);
        }
        if let Some(state) = comes_back.filter(|_| !is_new) {
            self.refile(&id, state, None, world);
        }
        Ok(())
    }

    /// The findings of scanners that have left the config.
    pub(super) fn resolve_orphans(&mut self, world: &mut World) {
        let spec = self.spec.clone();
        self.resolve(
            |row| {
                row.scanner
                    .as_ref()
                    .is_some_and(|it| spec.scanners().all(|(name, _)| name != it))
            },
            world,
        );
    }

    fn resolve(&mut self, is_gone: impl Fn(&FindingRow) -> bool, world: &mut World) {
        let stays = |row: &FindingRow| {
            matches!(
                row.state,
                FindingState::Resolved | FindingState::Dismissed | FindingState::Running
            )
        };
        let gone: Vec<FindingId> = self
            .findings
            .values()
            .filter(|row| !stays(row) && is_gone(row))
            .map(|row| row.id.clone())
            .collect();
        for id in gone {
            self.refile(&id, FindingState::Resolved, None, world);
            self.absolve(&id, world);
        }
    }
}
