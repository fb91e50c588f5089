//! Does what the table of gates says of an answer.

use super::job_end::JobEnd;
use super::{ending, queue};
use crate::engine::agent::{Agent, Depth};
use crate::engine::gates::{self, GateEffect};
use crate::engine::observation::Observation;
use crate::engine::outbox::Outbox;
use crate::engine::pauses::GateAnswered;
use crate::model::{Decision, EndedBy, Finish};

/// Acts on the answer to a gate. Every gate is about a job, so `job` has the owners that it needs.
pub fn pass_gate(mut job: JobEnd, answered: &GateAnswered) {
    let spec = gates::spec(&answered.gate);
    let action = match answered.decision {
        Decision::Resume => spec.on_resume,
        Decision::Cancel => spec.on_cancel,
    };

    match action {
        GateEffect::ApproveJob => approve(job.agent),
        GateEffect::AcceptPins => accept_pins(job.agent),
        GateEffect::DeclineJob => job.decline(),
        GateEffect::TryAgain => try_again(job.agent),
        GateEffect::GiveUp => give_up(job.agent, job.out),
        GateEffect::ContinueRun => {
            job.out.observe(&answered.agent, Observation::RunResumed);

            if let Some(process) = job.processes.work_of_mut(&answered.agent) {
                process.renew_allowance(job.out.now());
            }
        }
        GateEffect::EndRun => {
            if let Some(process) = job.processes.work_of_mut(&answered.agent) {
                ending::end(process, EndedBy::Operator, job.pauses, job.out);
            }
        }
        GateEffect::RetryFinding(id) => {
            if queue::retry(job.agent, &id, job.pauses, job.out).is_err() {
                tracing::warn!(agent = %answered.agent, "a finding that was cut off cannot be retried");
            }
        }
        GateEffect::SkipFinding(id) => {
            let why = "cut off by a crash, and the operator chose not to run it again";
            queue::pass_over(job.agent, &id, why, job.out);
        }
    }
}

fn approve(agent: &mut Agent) {
    agent.job_mut().approve();

    look_again(agent);
}

fn accept_pins(agent: &mut Agent) {
    for file in agent.job_mut().take_shown_pins() {
        agent.pins_mut().pin(file);
    }

    look_again(agent);
}

/// Has the job's files probed again, since the answer may have been hours in coming.
fn look_again(agent: &mut Agent) {
    agent.request_probe(Depth::Files);
}

fn try_again(agent: &mut Agent) {
    clear_failures(agent);

    match agent.health().failed_finding().cloned() {
        Some(id) => {
            agent.findings_mut().end_backoff(&id);
            agent.tick_mut().ensure_slot();
        }
        None => agent.timetable_mut().want(),
    }
}

fn give_up(agent: &mut Agent, out: &mut Outbox) {
    clear_failures(agent);

    match agent.health().failed_finding().cloned() {
        Some(id) => {
            let why = "the operator skipped it after repeated failures";
            queue::pass_over(agent, &id, why, out);
        }
        None => agent.finish(Finish::Stopped),
    }
}

fn clear_failures(agent: &mut Agent) {
    agent.timetable_mut().clear_failures();
    agent.timetable_mut().set_not_before(None);
}
