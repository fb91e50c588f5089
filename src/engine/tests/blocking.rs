//! Findings whose action can never run as things stand.

use crate::testing::sim::*;

const CONFIG: &str = "
    [agents.a]
    every = '10m'
    scanners.s.command = 'x'
    actions.fix.command = 'x'
";

#[test]
fn a_block_is_logged_once_even_if_its_reason_is_shortened() {
    for path in ["tool".to_owned(), "my  tool".to_owned(), "x".repeat(600)] {
        // Each scan brings a new report, so the findings are looked over again.
        let mut scans = 0;
        let mut sim = Sim::new(CONFIG, move |_, _| {
            scans += 1;
            prints([json!({"id": "f", "action": "fix"}), json!({"id": scans})])
        });

        sim.machine.add_flaw(Flaw::Missing {
            owner: ConfigPart::Action("fix".into()),
            kind: PathKind::Program,
            path,
            unusable: None,
            found_in: None,
            install: None,
        });
        sim.pass(hours(2));

        let moves = sim.logged("dogwatch.finding");
        let blocks = moves.iter().filter(|fact| fact["state"] == "blocked");
        assert_eq!(blocks.count(), 1);
    }
}
