//! A benchmark, not a test: `cargo test --release --lib frame_cost -- --ignored --nocapture`.

use std::time::Instant;

use serde_json::json;

use super::bench::{Bench, pause};
use crate::testing::sim::Sim;

const SAMPLES: usize = 1_001;

struct Crowd {
    agents: usize,
    findings: usize,
    pauses: usize,
}

const SCREENFUL: Crowd = Crowd {
    agents: 12,
    findings: 12,
    pauses: 12,
};
const CROWDED: Crowd = Crowd {
    agents: 500,
    findings: 10_000,
    pauses: 200,
};

fn bench_with(crowd: &Crowd) -> Bench {
    let mut sim = Sim::watching("");

    for agent in 0..crowd.agents {
        let mut events = vec![
            json!({"type": "spend", "amount": 0.5}),
            json!({"type": "metric", "name": "fixed", "add": 1}),
        ];
        if agent < crowd.pauses {
            events.push(pause(1, "git push"));
        }

        sim.emit(&format!("agent-{agent:03}"), events);
    }

    let finding =
        |id| json!({"type": "finding", "id": format!("finding-{id:05}"), "action": "fix"});
    sim.emit("agent-000", (0..crowd.findings).map(finding));

    let mut bench = Bench::new(sim);
    bench.resize(160, 48);

    bench
}

/// Times one frame: from the engine's state to the cells that changed, by way of the socket's JSON.
fn frame_micros(bench: &mut Bench) -> u128 {
    let started = Instant::now();
    let before = bench.buffer.clone();

    let sent = serde_json::to_vec(&bench.view()).unwrap();
    bench.show(serde_json::from_slice(&sent).unwrap());
    std::hint::black_box(before.diff(&bench.buffer));

    started.elapsed().as_micros()
}

fn median(mut times: Vec<u128>) -> u128 {
    times.sort_unstable();

    times[times.len() / 2]
}

#[test]
#[ignore = "a benchmark"]
fn frame_cost() {
    let mut screenful = bench_with(&SCREENFUL);
    let mut crowded = bench_with(&CROWDED);

    // They take turns, so that a change in the machine's load falls on both.
    let mut screenful_times = Vec::new();
    let mut crowded_times = Vec::new();
    for _ in 0..SAMPLES {
        screenful_times.push(frame_micros(&mut screenful));
        crowded_times.push(frame_micros(&mut crowded));
    }

    assert_eq!(crowded.console.scene().view().pauses.total, CROWDED.pauses);

    let figures = json!({
        "measure": "frame",
        "screenful_us": median(screenful_times),
        "crowded_us": median(crowded_times),
    });
    println!("{figures}");
}
