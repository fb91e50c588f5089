//! What follows every input: each agent that was woken starts what it can, and is judged again.

use super::raising::raise;
use super::router::Router;
use super::{ending, run_watch, showing};
use crate::engine::alarm::Alarm;
use crate::engine::causes;
use crate::engine::duty::Duty;
use crate::engine::effect::Effect;
use crate::engine::outbox::Change;
use crate::model::{AgentName, CauseCode};

/// Does whatever has become due or possible, until nothing more is.
pub fn settle(router: &mut Router) {
    router.roster.wake_due(router.out);

    for gate in router.pauses.expire(router.out) {
        router.pass_gate(gate);
    }
    if router.duty.acts() {
        router.ruler().answer_new_pauses();
    }
    for ending in router.processes.enforce_deadlines(router.out) {
        ending::lose_pauses(ending, router.pauses, router.out);
    }
    router.chores().start_due_checks();

    while let Some(name) = next_to_settle(router) {
        settle_agent(router, &name);
    }

    router.notifier().send_next();
    router.chores().mark_alive_if_due();
    router.chores().write_report_if_due();

    showing::fill_feeds(router.roster, router.out);
}

/// The budgets have their say once the agents that are awake have drawn on them.
fn next_to_settle(router: &mut Router) -> Option<AgentName> {
    router.out.next_woken().or_else(|| {
        router.budgets.wake_affected(router.runs, router.out);
        router.out.next_woken()
    })
}

/// Starts what an agent can start, and judges the result.
fn settle_agent(router: &mut Router, name: &AgentName) {
    let alarm = Alarm::new(router.out.now());

    let Some(mut starter) = router.starter(name, &alarm) else {
        return;
    };
    starter.carry_on();

    for (agent, observation) in router.out.drain_observations() {
        router.verdicts.observe(&agent, &observation);
    }

    pause_if_over_limit(router, name, &alarm);
    judge(router, name, &alarm);
    router.roster.set_wake_at(name, alarm.next());
    router.hearing().room().remove_if_forgotten(name);
}

/// Raises a gate for a run that has passed a limit of `pause_after`.
fn pause_if_over_limit(router: &mut Router, name: &AgentName, alarm: &Alarm) {
    let Some(agent) = router.roster.get(name) else {
        return;
    };

    let case = router.case(agent, alarm);
    let loop_evidence = || router.verdicts.evidence(&CauseCode::StepLoop, &case);

    if let Some(question) = run_watch::passed_limit(&case, loop_evidence) {
        raise(agent, question, router.pauses, router.out);
    }
}

fn judge(router: &mut Router, name: &AgentName, alarm: &Alarm) {
    if let Some(agent) = router.roster.edit_quietly(name) {
        agent.summarise_findings(router.budgets, router.out);
    }

    let Some(agent) = router.roster.get(name) else {
        return;
    };

    let case = router.case(agent, alarm);
    let judgement = router.verdicts.judge(&case, router.out.mask());
    let limits = causes::holding(&judgement, &case);

    let needs = causes::deciding_needs(&case);
    router
        .budgets
        .watch_room(name, &needs, router.runs, router.out.now());

    let verdict = judgement.verdict;
    router.verdicts.update(name, judgement, router.out);

    if let Some(agent) = router.roster.edit_quietly(name) {
        let day = agent.day_mut();
        day.record_verdict(verdict, router.uptime, router.out);

        if agent
            .notified_mut()
            .record_limits(&limits, router.out.now())
        {
            router.out.announce(Change::Limit(name.clone()));
        }
    }
    if router.duty == Duty::Replay {
        router.out.effect(Effect::Judged(name.clone()));
    }
}
