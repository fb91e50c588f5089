//! A tool call in a feed: its verb, what it acts on, what came of it, and its long parts.

use super::HEADLINE_BYTES;
use super::parts::part;
use crate::api::{ActivityPart, CallProgress, Tone};
use crate::engine::{FeedCall, FeedPlan};
use crate::model::{CallState, PlanStep, PlanStepState, words};
use crate::protocol::{CallKind, CallSubject, UNNAMED_TOOL};

/// The reason for a failure is cut to this, as a remark.
const REASON_BYTES: usize = 60;

/// A call, and the folder that its paths are shown from.
pub struct ShownCall<'a> {
    pub call: &'a FeedCall,
    pub folder: Option<&'a str>,
}

impl ShownCall<'_> {
    pub fn verb(&self) -> &str {
        match self.call.kind {
            CallKind::Read => "read",
            CallKind::List => "list",
            CallKind::Search => "search",
            CallKind::Fetch => "fetch",
            CallKind::Edit => "edit",
            CallKind::Write => "write",
            CallKind::Delete => "delete",
            CallKind::Move => "move",
            CallKind::Run => "run",
            CallKind::Type => "type",
            CallKind::Agent => "agent",
            CallKind::Plan => "plan",
            CallKind::Ask => "ask",
            // That is ACP's name for any tool that it has no name for.
            CallKind::Other if self.call.tool == "other" => UNNAMED_TOOL,
            CallKind::Other => &self.call.tool,
        }
    }

    pub fn tone(&self) -> Tone {
        match self.call.state {
            CallState::Running | CallState::Succeeded => Tone::Plain,
            CallState::Waiting => Tone::Ask,
            CallState::Failed => Tone::Bad,
            CallState::Cancelled | CallState::Unfinished => Tone::Quiet,
        }
    }

    /// What it acts on.
    pub fn line(&self) -> String {
        if let Some(FeedPlan::Listed(steps)) = &self.call.plan {
            return step_in_hand(steps).to_owned();
        }

        let text = match &self.call.subject {
            CallSubject::Command(command) => command.clone(),
            CallSubject::Words(text) => self.with_place(text),
            CallSubject::Paths(paths) => {
                let paths: Vec<&str> = paths.iter().map(|path| self.relative(path)).collect();

                paths.join(", ")
            }
            // Its list is shown once it has been taken.
            CallSubject::Untold if self.call.kind == CallKind::Plan => String::new(),
            CallSubject::Untold => self.fields().join(", "),
        };

        words::line(&text, HEADLINE_BYTES)
    }

    pub fn progress(&self) -> CallProgress {
        CallProgress {
            state: self.call.state,
            remark: self.remark(),
            seconds: self.call.took.map(|took| took.num_seconds()),
        }
    }

    /// Whether [`Self::parts`] has any. It copies none of them.
    pub fn has_parts(&self) -> bool {
        self.cut_subject().is_some()
            || self.call.diff.is_some()
            || self.listed_steps().is_some()
            || !self.call.other_fields.is_empty()
            || self.output().is_some()
    }

    pub fn parts(&self) -> Vec<ActivityPart> {
        let mut parts = Vec::new();

        if let Some((name, text)) = self.cut_subject() {
            parts.push(part(name, text));
        }
        if let Some(diff) = &self.call.diff {
            parts.push(part(
                ActivityPart::DIFF,
                &self.with_relative_paths(&diff.text),
            ));
        }
        if let Some(steps) = self.listed_steps() {
            parts.push(part("plan", &checklist(steps)));
        }
        if !self.call.other_fields.is_empty() {
            parts.push(part("input", &self.fields().join("\n")));
        }
        if let Some(output) = self.output() {
            parts.push(part("output", output));
        }

        parts
    }

    fn remark(&self) -> String {
        let call = self.call;

        if call.state == CallState::Failed {
            return match call.output.exit_code {
                Some(code) => format!("exit {code}"),
                None if call.kind == CallKind::Run => String::new(),
                None => words::line(&call.output.text, REASON_BYTES),
            };
        }

        if let Some(plan) = &call.plan {
            return describe_plan(plan);
        }

        match &call.diff {
            Some(diff) => format!("+{} -{}", diff.lines_added, diff.lines_removed),
            None => String::new(),
        }
    }

    /// The name and text of its subject, if its line does not show all of that.
    fn cut_subject(&self) -> Option<(&'static str, &str)> {
        let (name, text) = match &self.call.subject {
            CallSubject::Command(command) => ("command", command),
            CallSubject::Words(text) => ("text", text),
            CallSubject::Paths(_) | CallSubject::Untold => return None,
        };

        if words::line(text, HEADLINE_BYTES) == text.trim() {
            return None;
        }

        Some((name, text))
    }

    fn listed_steps(&self) -> Option<&[PlanStep]> {
        let Some(FeedPlan::Listed(steps)) = &self.call.plan else {
            return None;
        };

        if steps.is_empty() { None } else { Some(steps) }
    }

    /// An edit that succeeded only says so, which its diff shows better.
    fn output(&self) -> Option<&str> {
        let call = self.call;
        let is_told_by_diff = call.diff.is_some() && call.state == CallState::Succeeded;

        if is_told_by_diff || call.output.text.trim().is_empty() {
            return None;
        }

        Some(&call.output.text)
    }

    fn fields(&self) -> Vec<String> {
        let fields = self.call.other_fields.iter();

        fields
            .map(|field| format!("{}: {}", field.name, field.text))
            .collect()
    }

    /// Adds where a search looks, unless that is the agent's whole folder.
    fn with_place(&self, text: &str) -> String {
        let mut fields = self.call.other_fields.iter();
        let place = fields.find(|field| field.name == "path");

        match place.map(|field| self.relative(&field.text)) {
            Some(place) if self.call.kind == CallKind::Search && place != "." => {
                format!("{text} in {place}")
            }
            Some(_) | None => text.to_owned(),
        }
    }

    fn relative<'p>(&self, path: &'p str) -> &'p str {
        let Some(rest) = self.folder.and_then(|folder| path.strip_prefix(folder)) else {
            return path;
        };

        match rest.strip_prefix('/') {
            Some(inside) if !inside.is_empty() => inside,
            Some(_) => ".",
            None if rest.is_empty() => ".",
            None => path,
        }
    }

    fn with_relative_paths(&self, diff: &str) -> String {
        let mut shown = String::new();
        let mut lines = diff.split_inclusive('\n').peekable();

        while let Some(line) = lines.next() {
            if let Some(old) = line.strip_prefix("--- ")
                && let Some(next) = lines.next_if(|next| next.starts_with("+++ "))
            {
                let new = next.trim_start_matches("+++ ");

                shown += &format!("--- {}+++ {}", self.relative(old), self.relative(new));
            } else {
                shown += line;
            }
        }

        shown
    }
}

/// The words of the step that is running, or else of the next.
fn step_in_hand(steps: &[PlanStep]) -> &str {
    let first_in = |state| steps.iter().find(|step| step.state == state);
    let step = first_in(PlanStepState::Running).or_else(|| first_in(PlanStepState::Queued));

    step.or(steps.last()).map_or("", |step| &step.title)
}

fn describe_plan(plan: &FeedPlan) -> String {
    let remark = match plan {
        FeedPlan::Listed(steps) if steps.is_empty() => "cleared",
        FeedPlan::Listed(steps) => {
            let done = steps.iter().filter(|it| it.state == PlanStepState::Done);

            return format!("{} of {} done", done.count(), steps.len());
        }
        FeedPlan::Added => "added",
        FeedPlan::Moved(PlanStepState::Queued) => "put back",
        FeedPlan::Moved(PlanStepState::Running) => "started",
        FeedPlan::Moved(PlanStepState::Done) => "done",
        FeedPlan::Reworded => "changed",
        FeedPlan::Removed => "removed",
    };

    remark.to_owned()
}

fn checklist(steps: &[PlanStep]) -> String {
    let mut lines = Vec::new();

    for step in steps {
        let mark = match step.state {
            PlanStepState::Queued => ' ',
            PlanStepState::Running => '>',
            PlanStepState::Done => 'x',
        };

        lines.push(format!("[{mark}] {}", step.title));
    }

    lines.join("\n")
}
