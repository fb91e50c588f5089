//! Reads the tools and frames by which agent programs keep a plan.

use serde_json::Value;

use super::kind::CallKind;
use super::subject::kind_of;
use crate::model::{Body, PlanChange, PlanStep, PlanStepState, Step, lenient, packed};
use crate::protocol::json::Loose;

/// The names that the programs have for a step's words.
const TITLE_FIELDS: &[&str] = &["content", "step", "text", "description"];

/// The statuses of a step that is no longer in its plan.
const GONE: &[&str] = &["cancelled", "deleted"];

/// How Claude Code begins the output of `TaskCreate`. The new task's id follows.
const CREATED: &str = "Task #";

/// Returns what an event does to its agent's plan. A call that failed has done nothing.
pub fn plan_change(body: &Body) -> Option<PlanChange> {
    if let Body::AgentPlan { steps } = body {
        return Some(PlanChange::Replace(steps.clone()));
    }

    let Body::Step(step) = body else {
        return None;
    };
    if step.ok == Some(false) || kind_of(&step.tool, &step.input) != CallKind::Plan {
        return None;
    }

    match step.tool.as_str() {
        "TaskCreate" => task_created(step),
        "TaskUpdate" => task_updated(&step.input),
        _ => {
            let lists = [&step.input["todos"], &step.input["plan"]];
            let list = lists.into_iter().find(|list| list.is_array())?;

            Some(PlanChange::Replace(listed_steps(list)))
        }
    }
}

/// Reads a whole list, in any program's spelling.
pub fn listed_steps(list: &Value) -> Vec<PlanStep> {
    packed::items(list)
        .filter_map(|step| listed_step(&step))
        .collect()
}

fn listed_step(item: &Value) -> Option<PlanStep> {
    if GONE.contains(&item["status"].text()) {
        return None;
    }

    let title = TITLE_FIELDS
        .iter()
        .find_map(|name| item[name].non_empty_text())?;

    // `codex exec` has a flag in place of a status.
    let state = if item["completed"] == true {
        PlanStepState::Done
    } else {
        state_of(&item["status"]).unwrap_or_default()
    };

    Some(PlanStep { title, state })
}

fn state_of(status: &Value) -> Option<PlanStepState> {
    match status.text() {
        "pending" => Some(PlanStepState::Queued),
        "in_progress" | "inProgress" => Some(PlanStepState::Running),
        "completed" => Some(PlanStepState::Done),
        _ => None,
    }
}

fn task_created(step: &Step) -> Option<PlanChange> {
    // A hook is given the task itself, and a stream only a sentence about it.
    let key = match step.output["task"]["id"].non_null() {
        Some(id) => lenient::prose(&id),
        None => {
            let rest = step.output.text().strip_prefix(CREATED)?;

            rest.split(' ').next()?.to_owned()
        }
    };

    Some(PlanChange::Add {
        key,
        title: step.input["subject"].non_empty_text()?,
    })
}

fn task_updated(input: &Value) -> Option<PlanChange> {
    let key = lenient::text(&input["taskId"]).ok()?;

    if GONE.contains(&input["status"].text()) {
        return Some(PlanChange::Remove { key });
    }

    Some(PlanChange::Update {
        key,
        title: input["subject"].non_empty_text(),
        state: state_of(&input["status"]),
    })
}
