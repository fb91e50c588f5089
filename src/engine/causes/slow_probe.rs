//! Something that dogwatch reads around a run is slow, or hangs.

use super::case::Case;
use super::rule::Evidence;
use crate::engine::agent::{PartOut, ProbePart, Wait};
use crate::model::{Span, words};

/// A shorter wait is not worth a word.
const NAMED_AFTER: Span = Span::seconds(3);

/// No run starts before its pinned files are read, so a wait for them this long is a block.
const BLOCKS_AFTER: Span = Span::seconds(15);

/// A part of a probe keeps the next run waiting, or runs have gone on without it.
pub fn slow_probe(case: &Case) -> Vec<Evidence> {
    let parts = case.agent.probes().parts_out().all();

    parts
        .filter_map(|(part, out)| evidence_of(part, out, case))
        .collect()
}

fn evidence_of(part: &ProbePart, out: &PartOut, case: &Case) -> Option<Evidence> {
    if !is_worth_naming(part, out, case) || !case.has_lasted(out.begun_at, NAMED_AFTER) {
        return None;
    }

    let consequence = match out.wait {
        Wait::For { patience, .. } => {
            format!(
                "Its next run waits for that, up to {}",
                words::age(patience)
            )
        }
        Wait::Strictly => "No run starts until its pinned files have been read".to_owned(),
        Wait::GivenUp => "dogwatch goes on without it".to_owned(),
    };

    let folder = case.agent.present_settings().cwd.display();
    let since = case.clock(out.begun_at);

    let (subject, remedy) = match part {
        ProbePart::Files => (
            format!("Its files in {folder} have not been read since {since}"),
            "See that the disk answers, and that no pinned file or document is huge.",
        ),
        ProbePart::Repository => (
            format!("Git has been reading {folder} since {since}"),
            "See why `git status` is slow there. Until it ends, a run's changes may be missed.",
        ),
        ProbePart::Command(metric) => (
            format!("The command of metric {metric} has been running since {since}"),
            "Make it quicker, or have the work write the number to a file.",
        ),
    };
    let evidence = Evidence::new(format!("{subject}. {consequence}"), remedy);

    if out.wait == Wait::Strictly && case.has_lasted(out.begun_at, BLOCKS_AFTER) {
        Some(evidence)
    } else {
        Some(evidence.into_warning())
    }
}

/// A command that is only slow, and keeps nothing waiting, is as its author meant it.
fn is_worth_naming(part: &ProbePart, out: &PartOut, case: &Case) -> bool {
    let agent = case.agent;

    match out.wait {
        Wait::For { .. } | Wait::Strictly => agent.is_kept_waiting_by_probe(),
        Wait::GivenUp => *part == ProbePart::Files || !agent.probes().parts_out().is_proven(part),
    }
}
