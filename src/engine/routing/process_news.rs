//! Passes the news of a process to whatever it was started for.

use super::router::Router;
use super::{ending, progress, scans, showing, until, wrapping};
use crate::engine::effect::Purpose;
use crate::engine::input::{ProcessNews, WrappedNews};
use crate::engine::processes::EndedProcess;
use crate::model::{EndedBy, ProcessId, Route, RunId};

/// Takes in the news of a process that we launched.
pub fn hear(router: &mut Router, id: ProcessId, news: ProcessNews) {
    let Some(process) = router.processes.get_mut(id) else {
        return;
    };
    let owner = process.owner().cloned();

    match news {
        ProcessNews::PromptRead { path, text } => {
            if let Some(agent) = &owner {
                showing::log_prompt(agent, text, Some(&path), router.out);
            }
        }
        ProcessNews::Spawned(pid) => {
            process.spawned(pid);
            if let Some(run) = process.first_run() {
                router.runs.set_pid(run, pid);
            }
        }
        ProcessNews::Alive => {
            process.record_output(router.out.now());

            if let Some(mut intake) = owner.as_ref().and_then(|name| router.intake(name)) {
                intake.process_wrote(id);
            }
        }
        ProcessNews::OverOutputLimit => {
            ending::end(process, EndedBy::OutputLimit, router.pauses, router.out);
        }
        ProcessNews::Sampled(sample) => process.record_sample(sample, router.out.now()),
        ProcessNews::Lingering => process.end_leftovers(router.out),
        ProcessNews::OutputClosed => process.record_output_closed(router.out),
        ProcessNews::Ended(exit) => {
            if let Some(ended) = router.processes.remove(id, *exit) {
                process_ended(router, ended);
            }
        }
    }

    if let Some(owner) = owner {
        router.out.wake(&owner);
    }
}

/// Takes in the news of a command that `exec` runs.
pub fn hear_wrapped(router: &mut Router, id: RunId, news: WrappedNews) {
    let Some(name) = router.runs.wrapped().get(id).map(|run| run.agent().clone()) else {
        return;
    };

    if let WrappedNews::Ended(exit) = &news
        && let Some(mut run_life) = router.run_life(&name)
        && wrapping::has_begun_open_run(id, run_life.agent, run_life.runs)
    {
        run_life.end(wrapping::end_of(exit, run_life.out.now()));
    }

    if let Some(mut wrapping) = router.wrapping(&name) {
        wrapping.hear(id, news);
    }
}

fn process_ended(router: &mut Router, ended: EndedProcess) {
    let route = Route::Process(ended.process().id());
    router
        .pauses
        .lose_route(&route, "its process ended", router.out);

    match ended.process().purpose().clone() {
        Purpose::Work | Purpose::Before | Purpose::After => job_process_ended(router, &ended),
        Purpose::Until => {
            let owner = ended.process().owner();
            if let Some(agent) = owner.and_then(|name| router.roster.edit_quietly(name)) {
                until::ended(agent, &ended, router.out);
            }
        }
        Purpose::Scan(scanner) => {
            let owner = ended.process().owner();
            if let Some(intake) = owner.and_then(|name| router.intake(name)) {
                scans::scanner_ended(intake, &scanner, ended);
            }
        }
        Purpose::Measure(metric) => {
            let owner = ended.process().owner();
            if let Some(agent) = owner.and_then(|name| router.roster.edit_quietly(name)) {
                progress::command_ended(agent, &metric, ended, router.out);
            }
        }
        Purpose::Check(check) => router.chores().check_ended(&check, &ended),
        Purpose::Heal(check) => router.checks.heal_ended(&check, &ended, router.out),
        Purpose::Notify => router.notifier().notifier_ended(&ended),
        Purpose::Report if ended.process().is_request() => {
            router.notifier().reports().request_ended(&ended);
        }
        Purpose::Report => router.chores().report_command_ended(&ended),
    }
}

fn job_process_ended(router: &mut Router, ended: &EndedProcess) {
    let Some(name) = ended.process().owner() else {
        return;
    };

    if *ended.process().purpose() != Purpose::Work {
        if let Some(mut job_end) = router.job_end(name) {
            job_end.helper_ended(ended);
        }
        return;
    }

    let duty = router.duty;
    let result = router
        .run_life(name)
        .map(|mut it| it.end_by_exit(ended, duty));
    if let Some(result) = result
        && let Some(mut job_end) = router.job_end(name)
    {
        job_end.run_ended(result, ended);
    }
}
