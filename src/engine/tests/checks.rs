//! Checks and their heals.

use crate::testing::sim::*;

fn is_heal(launch: &Launch) -> bool {
    matches!(launch.purpose, Purpose::Heal(_))
}

#[test]
fn a_heal_is_not_tried_again_while_one_from_an_earlier_failure_runs() {
    let config = "[checks.c]\ncommand = 'x'\nevery = '1m'\nheal = 'y'";
    let mut checks = 0;
    let mut heals = 0;

    // The first heal is the server, and stays up. Only the check right after it passes.
    let mut sim = Sim::new(config, move |launch, _| {
        if is_heal(launch) {
            heals += 1;
            return if heals == 1 { runs_on([]) } else { exits(0) };
        }

        checks += 1;
        if checks == 2 { exits(0) } else { exits(1) }
    });
    sim.pass(hours(1));

    let started = sim.starts.iter().filter(|child| is_heal(&child.launch));
    assert_eq!(started.count(), 2);
}
