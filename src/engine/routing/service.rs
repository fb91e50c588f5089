//! What a supervisor's start, a new config and a shutdown mean for the owners.

use super::router::Router;
use super::{ending, queue, wrapping};
use crate::engine::duty::Duty;
use crate::model::{EndedBy, Environment, Fact, Meta};

/// Gives each agent that `run` began its spec and its budget again. It has no environment yet.
pub fn restore_recipes(router: &mut Router) {
    for name in router.roster.names() {
        router.installer().lend(&name, Environment::new());

        if let Some(agent) = router.roster.get(&name) {
            router.budgets.open_for_run(agent.spec());
        }
    }
}

/// Records what the last supervisor left unfinished, and repeats none of it unasked.
pub fn recover(router: &mut Router, last: &Meta) {
    let version = env!("CARGO_PKG_VERSION").to_owned();
    router.out.general_fact(Fact::Started { version });

    router.hearing().timekeeping().start();
    router.pauses.recover(router.out);

    for name in router.roster.names() {
        if let Some(mut run_life) = router.run_life(&name) {
            run_life.recover();
        }
        if let Some(agent) = router.roster.edit_quietly(&name) {
            queue::recover(agent, router.duty, router.pauses, router.out);
        }
    }

    if router.duty.is_live() {
        router.installer().start_afresh(last);
    }

    router.notifier().recover();
}

/// Brings every owner in line with the config, which is new.
pub fn follow_config(router: &mut Router) {
    let config = router.config;

    router.rules.narrow_to(config, router.out);
    router.checks.configure(config);
    if router.duty != Duty::Replay {
        router.installer().install_configured();
        router.checks.list_configured(config);
    }

    for name in router.roster.left_config(config) {
        if let Some(mut commands) = router.commands(&name) {
            commands.retire();
        }
    }

    let spent_on = |budget: &str, unit: &str, days| router.roster.spent_on(budget, unit, days);
    router.budgets.configure(config, spent_on, router.out.now());
    router.notifier().configure();

    if router.duty == Duty::Up {
        router.chores().schedule();
    }

    router.wake_all();
}

/// Tells every process to end, and stops watching those that are not ours.
pub fn shut_down(router: &mut Router) {
    router.pauses.recall_answers(router.out);
    router.out.general_fact(Fact::Stopped);

    for agent in router.roster.all() {
        wrapping::stop_watching(agent, EndedBy::Operator, router.runs, router.out);
    }

    for process in router.processes.all_mut() {
        ending::stop(process, router.runs, router.pauses, router.out);
    }

    router.wake_all();
}
