//! A benchmark, not a test: `cargo test --release --lib frame_cost -- --ignored --nocapture`.

use super::*;

fn crowd(agents: usize, findings: usize, pauses: usize) -> Bench {
    let mut sim = Sim::watching("");
    for agent in 0..agents {
        let pause = (agent < pauses).then(|| pause(1, "git push"));
        let events = [
            json!({"type": "spend", "amount": 0.5}),
            json!({"type": "metric", "name": "fixed", "add": 1}),
        ];
        sim.emit(
            &format!("agent-{agent:03}"),
            events.into_iter().chain(pause),
        );
    }
    sim.emit(
        "agent-000",
        (0..findings).map(
            |id| json!({"type": "finding", "id": format!("finding-{id:05}"), "action": "fix"}),
        ),
    );
    Bench::new(sim, 160, 48)
}

/// From the engine's state to the cells that changed, by way of the socket's JSON.
fn frame_micros(bench: &mut Bench) -> u128 {
    let (started, before) = (Instant::now(), bench.buffer.clone());
    let view = serde_json::to_vec(&crate::present::view(
        &bench.sim.engine,
        &bench.query,
        &mut bench.viewer,
    ))
    .unwrap();
    bench.console.update(
        Incoming::Reply(Reply::View(serde_json::from_slice(&view).unwrap())),
        bench.now,
    );
    bench.buffer.reset();
    bench.console.draw(&mut bench.buffer, bench.now);
    std::hint::black_box(before.diff(&bench.buffer));
    started.elapsed().as_micros()
}

#[test]
#[ignore = "a benchmark"]
fn frame_cost() {
    let mut benches = [crowd(12, 12, 12), crowd(500, 10_000, 200)];
    let samples: Vec<[u128; 2]> = (0..1_001)
        .map(|_| benches.each_mut().map(frame_micros))
        .collect();
    let [screenful, crowded] = [0, 1].map(|which| {
        let mut times: Vec<u128> = samples.iter().map(|sample| sample[which]).collect();
        *times.select_nth_unstable(500).1
    });
    assert_eq!(benches[1].console.view.pauses.total, 200);
    println!(
        "{}",
        json!({"measure": "frame", "screenful_us": screenful, "crowded_us": crowded})
    );
}
