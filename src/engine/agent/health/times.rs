//! Every time in a health history, moved with a clock that was set.

use crate::engine::jump::Jump;
use crate::model::{BarrenWork, Effort, HealthHistory};

pub fn follow_history(history: &mut HealthHistory, jump: Jump) {
    // No field is left out, so that a new one has to be thought of here.
    let HealthHistory {
        moved_at,
        changed_at,
        barren,
        effort,
        report_rounds: _,
        report_ticks: _,
        tick_began,
        repeated,
        unmoved,
        handled_at,
        failure,
        stray_error,
        failed_scans,
        auth: _,
        holdup,
        denied,
        asked,
        servers_down,
    } = history;

    jump.follow(moved_at);
    jump.follow(changed_at);
    jump.follow(handled_at);
    jump.follow(tick_began.as_mut().map(|tick| &mut tick.at));
    jump.follow(denied.as_mut().map(|it| &mut it.run_started_at));
    jump.follow(asked.as_mut().map(|it| &mut it.run_started_at));
    jump.follow(unmoved.values_mut().map(|it| &mut it.at));
    jump.follow(servers_down.values_mut().map(|server| &mut server.at));

    follow_barren(barren, jump);
    follow_effort(effort, jump);

    if let Some(repeat) = repeated {
        jump.follow([&mut repeat.before, &mut repeat.at]);
    }

    let of_runs = failure.iter_mut().chain(stray_error);
    for failure in of_runs.chain(failed_scans.values_mut()) {
        jump.follow([&mut failure.at]);
        jump.follow(&mut failure.timed_out_run_start);
    }

    if let Some(holdup) = holdup {
        jump.follow([&mut holdup.since]);
        jump.follow_stated(&mut holdup.until);
        jump.follow_stated(&mut holdup.next_try);
    }
}

pub fn follow_effort(effort: &mut Effort, jump: Jump) {
    jump.follow(&mut effort.flat_since);
    jump.follow(&mut effort.since);
    jump.follow(&mut effort.first);
    jump.follow(&mut effort.last);
}

pub fn follow_barren(barren: &mut Option<BarrenWork>, jump: Jump) {
    if let Some(barren) = barren {
        jump.follow([&mut barren.first_at, &mut barren.last_at]);
    }
}
