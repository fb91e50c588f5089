//! Writes what a look found into the journal, if it was a run's doing.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::archive::Archive;
use super::checkout::AgentRepository;
use super::delta::FileDelta;
use super::error::LookError;
use super::journal::{DatedDelta, JournalStep, WorkPlace};
use super::ledger::{LookLedger, Site};
use super::place_move::PlaceMove;
use super::survey::{LatestRun, LookContext, LookSurvey};
use super::vault::{self, LARGEST_KEPT_FILE, MOST_KEPT_AT_ONCE, Vault};
use crate::model::{Problem, Span, TextVisitor, Time};
use crate::os;
use crate::probe::git::patch::BlobId;
use crate::probe::git::program::{Git, GitError};

/// How much content is held in memory to be masked.
const MOST_MASKED_AT_ONCE: u64 = LARGEST_KEPT_FILE;

/// How far a file's time may lag the clock: by a tick of the kernel's, or more where only seconds are kept.
const FINE_STAMP_LAG: Span = Span::milliseconds(20);
const COARSE_STAMP_LAG: Span = Span::seconds(2);

/// Looks at the repository around `cwd`, and records what has changed. Returns `None` if there is no repository.
pub fn record_look(
    archive: &Archive,
    cwd: &Path,
    context: &LookContext,
) -> Result<Option<LookSurvey>, LookError> {
    let mut ledger = archive.ledger();
    ledger.agent = context.agent.into();

    let name = cwd.to_string_lossy().into_owned();
    let survey = survey_twice_if_need_be(archive, &name, context, &mut ledger)?;

    let site = match &survey {
        Some(survey) => survey.site.clone(),
        None => site_without_repository(),
    };
    if let Some(survey) = &survey
        && let Some(run) = open_run(&ledger, context)
    {
        let steps = steps_of(survey, &run, &archive.vault(), context.masker)?;
        archive.journal().append(steps)?;
    }

    if let Some(run) = context.run
        && run.ended_at.is_some()
    {
        ledger.closed_run = Some(run.id);
    }

    // A folder that is missing for now may come back with all its files, none of them new.
    if cwd.is_dir() {
        ledger.put_site(name, site);
    }

    archive.preview().clear()?;
    archive.save(&ledger)?;

    Ok(survey)
}

/// Records the rest of a run that a shutdown has cut short.
pub fn record_last_look(context: &LookContext) -> Result<(), LookError> {
    let Some(archive) = Archive::open_existing(context.state, context.agent)? else {
        return Ok(());
    };

    let ledger = archive.ledger();
    if open_run(&ledger, context).is_some()
        && let Some(cwd) = &ledger.last_cwd
    {
        record_look(&archive, Path::new(cwd), context)?;
    }

    Ok(())
}

/// Notes what a run has changed since the last look, for `diff`. The next look finds the same as without this.
pub fn preview_changes(context: &LookContext) -> Result<(), Problem> {
    Ok(write_preview(context)?)
}

fn write_preview(context: &LookContext) -> Result<(), LookError> {
    let Some(archive) = Archive::open_existing(context.state, context.agent)? else {
        return Ok(());
    };

    let mut ledger = archive.ledger();
    let (Some(run), Some(cwd)) = (open_run(&ledger, context), ledger.last_cwd.clone()) else {
        return Ok(());
    };

    if let Some(survey) = survey_twice_if_need_be(&archive, &cwd, context, &mut ledger)? {
        let steps = steps_of(&survey, &run, &archive.vault(), context.masker)?;
        archive.preview().replace(steps)?;
    }

    Ok(())
}

/// Git fails on a file that shrinks, or a worktree that goes, while it reads them.
fn survey_twice_if_need_be(
    archive: &Archive,
    cwd: &str,
    context: &LookContext,
    ledger: &mut LookLedger,
) -> Result<Option<LookSurvey>, LookError> {
    let mut survey = || match AgentRepository::around(Path::new(cwd))? {
        Some(repository) => LookSurvey::take(repository, cwd, context, archive, ledger).map(Some),
        None => Ok(None),
    };

    match survey() {
        Err(error) if error.may_pass() => survey(),
        result => result,
    }
}

fn site_without_repository() -> Site {
    let now = os::now();

    Site {
        first_looked_at: now,
        looked_at: now,
        ..Site::default()
    }
}

/// Returns the agent's latest run, unless a look has been taken since it ended.
fn open_run(ledger: &LookLedger, context: &LookContext) -> Option<LatestRun> {
    context.run.filter(|run| ledger.closed_run != Some(run.id))
}

fn steps_of(
    survey: &LookSurvey,
    run: &LatestRun,
    vault: &Vault,
    masker: &dyn TextVisitor,
) -> Result<Vec<JournalStep>, GitError> {
    let Some(last) = &survey.last else {
        return Ok(Vec::new());
    };

    let dating = Dating::new(last, run);
    let step_in = |place: &WorkPlace| JournalStep {
        at: dating.latest,
        run: run.id,
        root: survey.repository.own.name(),
        place: place.clone(),
        merged: Vec::new(),
        files: Vec::new(),
    };

    let mut steps = Vec::new();
    for moved in &survey.moves {
        let mut files = dating.date_all(moved);
        for delta in survey.committed_outside(moved)? {
            files.extend(dating.date(&delta, moved));
        }

        if files.is_empty() {
            continue;
        }

        keep_contents(&mut files, &survey.reader, vault, masker)?;
        steps.push(JournalStep {
            merged: places_merged_by(moved, survey, last),
            files,
            ..step_in(&moved.place)
        });
    }

    if steps.is_empty() && run.ended_at.is_some() {
        steps.push(step_in(&WorkPlace::Own));
    }

    Ok(steps)
}

fn places_merged_by(merger: &PlaceMove, survey: &LookSurvey, last: &Site) -> Vec<WorkPlace> {
    let unmoved = last.checkouts.iter();
    let unmoved = unmoved.map(|(root, standing)| (WorkPlace::Worktree(root.clone()), standing));
    let moved = survey.moves.iter();
    let moved = moved.map(|moved| (moved.place.clone(), &moved.after));

    let mut places = Vec::new();
    for (place, standing) in unmoved.chain(moved) {
        if let Some(head) = &standing.head
            && merger.place == WorkPlace::Own
            && merger.commits.merges(head)
        {
            places.push(place);
        }
    }

    places
}

/// Tells when each file changed between two looks, and whether the run had begun by then.
struct Dating {
    earliest: Time,
    latest: Time,
    /// From then until `run_started_at` the agent was at rest, and no look was taken.
    unwatched_since: Time,
    run_started_at: Time,
}

impl Dating {
    fn new(last: &Site, run: &LatestRun) -> Self {
        // A repository that the agent has just made may hold files of any age.
        let unwatched_since = if last.checkouts.is_empty() {
            Time::MIN_UTC
        } else {
            last.looked_at
                .max(run.previous_ended_at.unwrap_or_default())
        };

        Self {
            earliest: last.looked_at.max(run.started_at),
            latest: run.ended_at.unwrap_or_else(os::now),
            unwatched_since,
            run_started_at: run.started_at,
        }
    }

    /// What a switch of branch changed comes first.
    fn date_all(&self, moved: &PlaceMove) -> Vec<DatedDelta> {
        let shelved = moved.shelved.iter().filter_map(|file| {
            Some(DatedDelta {
                left_on: Some(file.branch.clone()),
                ..self.date(&file.delta, moved)?
            })
        });
        let rest = moved.deltas.iter().filter_map(|it| self.date(it, moved));

        shelved.chain(rest).collect()
    }

    /// Returns `None` for a file that was last changed before the run began.
    fn date(&self, delta: &FileDelta, moved: &PlaceMove) -> Option<DatedDelta> {
        let path = moved.root.as_ref().map(|root| root.join(&delta.path));
        let stamp = path.as_deref().and_then(changed_at);

        if stamp.is_some_and(|stamp| self.is_before_run(stamp)) {
            return None;
        }

        Some(DatedDelta {
            at: stamp.map_or(self.latest, |at| at.max(self.earliest).min(self.latest)),
            delta: delta.clone(),
            left_on: None,
        })
    }

    fn is_before_run(&self, stamp: Time) -> bool {
        let lag = if stamp.timestamp_subsec_nanos() == 0 {
            COARSE_STAMP_LAG
        } else {
            FINE_STAMP_LAG
        };

        stamp > self.unwatched_since && stamp + lag < self.run_started_at
    }
}

/// Returns when a file was last written or moved. Unlike its modification time, no program can set this.
fn changed_at(path: &Path) -> Option<Time> {
    let file = fs::symlink_metadata(path).ok()?;

    Time::from_timestamp(file.ctime(), file.ctime_nsec().try_into().ok()?)
}

/// Has each version name a masked copy in the vault, or a stand-in, so that the repository is not needed to show it.
fn keep_contents(
    files: &mut [DatedDelta],
    reader: &Git,
    vault: &Vault,
    masker: &dyn TextVisitor,
) -> Result<(), GitError> {
    let versions = files.iter().flat_map(|file| file.delta.versions());
    let blobs = Vec::from_iter(versions.map(|version| &version.blob));
    let copies = copy_blobs(&blobs, reader, vault, masker)?;

    for DatedDelta { delta, .. } in files {
        for version in delta.old.iter_mut().chain(&mut delta.new) {
            if let Some(copy) = copies.get(&version.blob) {
                version.blob = copy.clone();
            }
        }
    }

    Ok(())
}

/// Returns the name of each blob's copy.
fn copy_blobs(
    blobs: &[&BlobId],
    reader: &Git,
    vault: &Vault,
    masker: &dyn TextVisitor,
) -> Result<HashMap<BlobId, BlobId>, GitError> {
    let sizes = vault::sizes_of(reader, blobs.iter().copied())?;
    let plan = CopyPlan::new(blobs, &sizes);
    let mut copies = HashMap::new();

    for batch in plan.batches {
        let contents = vault::contents_of(reader, &batch)?.into_iter();
        let contents = Vec::from_iter(contents.map(|content| masked(content, masker)));

        copies.extend(batch.into_iter().cloned().zip(vault.store(&contents)?));
    }

    let stand_ins = Vec::from_iter(plan.unkept.iter().map(|id| vault::stand_in(id.as_str())));
    let stand_ins = vault.store(&stand_ins)?;
    copies.extend(plan.unkept.into_iter().cloned().zip(stand_ins));

    Ok(copies)
}

#[derive(Default)]
struct CopyPlan<'a> {
    batches: Vec<Vec<&'a BlobId>>,
    /// Those that are too large, or that git no longer has.
    unkept: Vec<&'a BlobId>,
}

impl<'a> CopyPlan<'a> {
    /// Takes the smallest first, so that a bound leaves out the fewest.
    fn new(blobs: &[&'a BlobId], sizes: &HashMap<BlobId, u64>) -> Self {
        let distinct: HashSet<&BlobId> = blobs.iter().copied().collect();
        let mut blobs = Vec::from_iter(distinct);
        blobs.sort_by_cached_key(|blob| sizes.get(*blob));

        let mut plan = Self::default();
        let mut bytes_left = MOST_KEPT_AT_ONCE;
        let mut room_in_batch = 0;

        for blob in blobs {
            let size = sizes.get(blob).copied();
            let Some(size) = size.filter(|size| *size <= LARGEST_KEPT_FILE.min(bytes_left)) else {
                plan.unkept.push(blob);
                continue;
            };
            bytes_left -= size;

            match plan.batches.last_mut() {
                Some(batch) if size <= room_in_batch => batch.push(blob),
                Some(_) | None => {
                    plan.batches.push(vec![blob]);
                    room_in_batch = MOST_MASKED_AT_ONCE;
                }
            }
            room_in_batch -= size;
        }

        plan
    }
}

/// Returns the content without its secrets. If it has none, every byte stays.
fn masked(content: Vec<u8>, masker: &dyn TextVisitor) -> Vec<u8> {
    let text = String::from_utf8_lossy(&content);
    let mut shown = text.clone().into_owned();

    masker.text(&mut shown);
    if shown == text {
        return content;
    }

    // A line that is masked as a name still differs from one with another secret, so a changed secret shows.
    let mut lines = Vec::from_iter(text.split('\n').map(String::from));
    for line in &mut lines {
        masker.name(line);
    }

    let mut shown = lines.join("\n");
    masker.text(&mut shown);
    shown.into_bytes()
}
