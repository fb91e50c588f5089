//! The two stages of a job that wait for a probe: the look before its run, and the reading after.

use super::raising::raise;
use super::{new_work, progress, queue, strikes};
use crate::engine::agent::{Agent, Clearance, Plan, Ran, is_in_queue};
use crate::engine::effect::Purpose;
use crate::engine::gates::GateQuestion;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::Pauses;
use crate::engine::processes::{ProcessErrand, Processes};
use crate::engine::runs::RunResult;
use crate::model::{ConfigPart, FindingRow};

/// Moves the agent's job on, if it was waiting for the probe that has now been done.
pub fn probe_done(
    agent: &mut Agent,
    pauses: &mut Pauses,
    processes: &mut Processes,
    out: &mut Outbox,
) {
    if let Some(plan) = agent.job().awaiting_inspection() {
        inspect(agent, &plan, pauses, processes, out);
    } else if let Some(ran) = agent.job().awaiting_reading() {
        strikes::excuse_fruitful_timeout(agent, &ran, out);
        strikes::count_fruitful_refusal(agent, &ran);
        check_movement(agent, &ran, out);
        new_work::check_for_empty_run(agent, &ran, out.now());
        agent.job_mut().drop_if_idle();
    }
}

fn inspect(
    agent: &mut Agent,
    plan: &Plan,
    pauses: &mut Pauses,
    processes: &mut Processes,
    out: &mut Outbox,
) {
    if is_obstructed(agent, plan) {
        agent.job_mut().drop_if_idle();

        if plan.finding().is_none() {
            agent.timetable_mut().await_mending();
        }
        return;
    }

    let name = name_of(agent, plan);
    let changed_pins = agent.pins().changed();

    match agent.job_mut().inspect(changed_pins) {
        Some(Clearance::AskAboutPins(files)) => {
            let question = GateQuestion::changed_pins(&name, agent.pins().diff(&files));
            raise(agent, question, pauses, out);
        }
        Some(Clearance::AskForApproval) => {
            let question = GateQuestion::approval(&name, &plan.settings().cwd, plan.describe());
            raise(agent, question, pauses, out);
        }
        Some(Clearance::RunBefore(command)) => {
            let settings = plan.settings().clone();
            let errand = ProcessErrand::command(Purpose::Before, "before", command, settings);
            processes.start_errand(errand.of(agent.name()), out);
        }
        Some(Clearance::Cleared) | None => {}
    }
}

fn finding_of<'a>(agent: &'a Agent, plan: &Plan) -> Option<&'a FindingRow> {
    agent.findings().get(plan.finding()?)
}

/// Whether a file that the job needs is missing, or its finding has left the queue.
fn is_obstructed(agent: &Agent, plan: &Plan) -> bool {
    if agent.lacks_until() {
        return true;
    }

    let Some(finding) = finding_of(agent, plan) else {
        let lacks_pin = agent.pins().found_count() < agent.spec().pins.len();

        return lacks_pin || agent.probes().lacks_before();
    };

    let part = ConfigPart::Action(finding.action.clone());
    !is_in_queue(finding) || agent.probes().missing_for(&part).is_some()
}

/// The job, as a gate's question names it.
fn name_of(agent: &Agent, plan: &Plan) -> String {
    match finding_of(agent, plan) {
        Some(finding) => format!("{} for {}", finding.action, finding.id),
        None => "its run".to_owned(),
    }
}

/// Checks that a success showed in the metric that its finding names, or else its task does.
fn check_movement(agent: &mut Agent, ran: &Ran, out: &mut Outbox) {
    if ran.result != RunResult::Succeeded {
        return;
    }

    let named = finding_of(agent, &ran.plan).and_then(|finding| finding.moves.clone());
    let Some(metric) = named.or_else(|| ran.plan.task().moves.clone()) else {
        return;
    };

    // A reading that has not come says nothing against the run.
    if agent.probes().owes_reading_of(&metric) {
        return;
    }

    let action = ran
        .plan
        .finding()
        .and_then(|id| queue::action_of(agent, id));
    let action = action.as_deref().unwrap_or("its run");

    progress::expect_movement(agent, &metric, action, ran.run.started_at, out.now());

    if let Some(id) = ran.plan.finding()
        && !agent.metrics().has_moved_since(&metric, ran.run.started_at)
    {
        agent.findings_mut().mark_without_effect(id, &metric, out);
    }
}
