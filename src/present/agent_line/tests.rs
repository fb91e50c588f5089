//! Agents' rows on a simulated clock, which begins at midnight.

use crate::present::{self, Viewer};
use crate::supervisor::{LogBytes, Replay, ReplayWindow};
use crate::testing::sim::*;

const WAITING: Hour = Hour::Hindered(Verdict::Waiting);
const SPINNING: Hour = Hour::Hindered(Verdict::Spinning);
const HELD: Hour = Hour::Hindered(Verdict::Held);

fn line(sim: &Sim) -> AgentLine {
    let mut view = present::view(&sim.engine, &Query::default(), &mut Viewer::default());

    view.agents.rows.remove(0)
}

fn replayed_line(sim: &Sim) -> AgentLine {
    let lines = sim.log.iter().map(|line| format!("{}\n", line.json));
    let log: String = lines.collect();
    let window = ReplayWindow {
        since: None,
        until: Some(sim.now),
    };

    let replay = Replay::of_log(
        LogBytes::of_stream(log.as_bytes()).unwrap(),
        Default::default(),
        Default::default(),
        Default::default(),
        window,
    );

    replay
        .unwrap()
        .view(&Query::default())
        .agents
        .rows
        .remove(0)
}

fn steps(count: usize, at: Time) -> impl Iterator<Item = Value> {
    (0..count).map(move |it| json!({"type": "message", "text": it.to_string(), "ts": at}))
}

fn change_today(sim: &Sim) -> Option<(String, Amount)> {
    line(sim).today.map(|today| (today.metric, today.change))
}

/// Returns a loop that does new work in its first run, and from then on only rewords a file.
fn rewording() -> Sim {
    let mut worth = Worth::New;

    let mut sim = Sim::new(
        "[agents.a]\ncommand = 'x'\nevery = '10m'",
        move |_, machine| {
            machine.repository().commit(&["TODO.md"], worth);
            worth = Worth::Nothing;
            exits(0)
        },
    );

    sim.machine.repository();
    sim
}

#[test]
fn work_goes_to_the_hour_of_its_own_time_and_is_scaled_to_the_busiest() {
    let mut sim = Sim::watching("");
    sim.pass(hours(30) + minutes(30));

    let now = sim.now;
    sim.emit("a", steps(99, now - hours(24)));
    sim.emit("a", steps(4, now - hours(23)));
    sim.emit("a", steps(1, now));
    sim.emit("a", steps(16, now - minutes(31)));

    let mut expected = vec![Hour::Quiet; 24];
    expected[0] = Hour::Worked(2);
    expected[22] = Hour::Worked(8);
    expected[23] = Hour::Worked(1);

    assert_eq!(line(&sim).hours, expected);
}

#[test]
fn hours_are_those_of_the_operators_clock() {
    let mut sim = Sim::watching("timezone = 'Asia/Kolkata'");

    sim.pass(minutes(25));
    sim.emit("a", steps(1, sim.now));
    sim.pass(minutes(10));

    assert_eq!(line(&sim).hours[22..], [Hour::Worked(8), Hour::Quiet]);
}

#[test]
fn a_quick_approval_leaves_the_hours_work_on_show_and_a_long_wait_does_not() {
    let mut sim = Sim::watching("");
    let pause = |token| [json!({"type": "pause", "resume_token": token})];

    sim.emit("a", steps(3, sim.now));
    sim.emit("a", pause(1));
    assert_eq!(line(&sim).hours[23], WAITING);

    sim.pass(seconds(5));
    sim.emit("a", [json!({"type": "pause_closed", "resume_token": 1})]);
    assert_eq!(line(&sim).hours[23], Hour::Worked(8));
    assert_eq!(line(&sim).since, None);

    sim.pass(minutes(90));
    let opened_at = sim.now;
    sim.emit("a", pause(2));
    sim.pass(hours(1));

    assert_eq!(line(&sim).hours[21..], [Hour::Worked(8), WAITING, WAITING]);
    assert_eq!(line(&sim).since, Some(opened_at));
}

#[test]
fn hours_of_spinning_show_as_such_though_they_were_busy() {
    let mut sim = rewording();

    sim.pass(hours(5) + minutes(5));

    let mut expected = vec![Hour::Quiet; 18];
    expected.push(Hour::Worked(8));
    expected.extend([SPINNING; 5]);

    assert_eq!(line(&sim).hours, expected);
    assert_eq!(replayed_line(&sim).hours, expected);
    assert_eq!(
        change_today(&sim),
        Some(("commits".into(), Amount::whole(31)))
    );
}

#[test]
fn a_fault_keeps_its_start_and_its_hours_through_a_restart_and_time_down_is_quiet() {
    let mut sim = rewording();
    sim.pass(hours(2) + minutes(5));
    let since = line(&sim).since.unwrap();
    assert_eq!((sim.now - since).num_minutes(), 75);

    sim.crash(hours(3));
    sim.pass(minutes(1));

    let quiet = Hour::Quiet;
    for line in [line(&sim), replayed_line(&sim)] {
        assert_eq!(line.since, Some(since));
        assert_eq!(line.hours[19], SPINNING);
        assert_eq!(line.hours[21..], [quiet, quiet, SPINNING]);
    }
}

#[test]
fn a_hold_does_not_begin_a_fault_anew() {
    let mut sim = rewording();
    sim.pass(hours(1));
    let since = line(&sim).since.unwrap();

    sim.command("a", Verb::Hold);
    sim.pass(minutes(10));
    assert_eq!(line(&sim).since, None);

    sim.command("a", Verb::Release);
    assert_eq!(line(&sim).since, Some(since));
}

#[test]
fn time_asleep_is_not_time_hindered() {
    let mut sim = Sim::watching("[agents.a]\ncommand = 'x'\nevery = '1d'");
    sim.pass(minutes(1));
    sim.command("a", Verb::Hold);

    sim.pass(minutes(60));
    sim.sleep(hours(2));
    sim.pass(minutes(1));

    assert_eq!(
        line(&sim).hours[20..],
        [HELD, Hour::Quiet, Hour::Quiet, HELD]
    );
}

#[test]
fn a_clock_that_is_set_back_shows_no_work_from_the_future() {
    let mut sim = Sim::watching("");
    sim.pass(hours(5));
    sim.emit("a", steps(1, sim.now));

    sim.jump_clock(-hours(3));

    assert_eq!(line(&sim).hours, [Hour::Quiet; 24]);
}

#[test]
fn the_metric_that_says_most_has_a_goal_or_else_has_moved() {
    let mut sim = Sim::watching("");
    let metric = |name, add| json!({"type": "metric", "name": name, "add": add});

    sim.emit("a", steps(1, sim.now));
    assert_eq!(change_today(&sim), None);

    sim.emit("a", [metric("drafted", 0)]);
    assert_eq!(change_today(&sim), Some(("drafted".into(), Amount::ZERO)));

    sim.emit("a", [metric("sent", 2)]);
    assert_eq!(change_today(&sim), Some(("sent".into(), Amount::whole(2))));

    sim.emit(
        "a",
        [json!({"type": "metric", "name": "won", "value": 1, "goal": 9})],
    );
    assert_eq!(change_today(&sim), Some(("won".into(), Amount::ZERO)));
}

#[test]
fn a_repository_is_named_by_its_top_folder_through_a_restart() {
    let mut sim = Sim::watching("[agents.a]\ncommand = 'x'\ncwd = 'web'\nevery = '1m'");
    sim.pass(seconds(10));
    assert_eq!(line(&sim).repository.as_deref(), Some("web"));

    sim.machine.repository();
    sim.pass(minutes(1));
    sim.crash(seconds(1));
    assert_eq!(line(&sim).repository.as_deref(), Some("top"));

    let mut watched = Sim::watching("");
    watched.emit("a", steps(1, watched.now));
    assert_eq!(line(&watched).repository, None);
}

#[test]
fn a_task_is_a_prompt_or_else_something_short_and_true() {
    let task_of = |agent: &str| {
        let mut sim = Sim::watching(&format!("[agents.a]\n{agent}"));
        sim.pass(Span::zero());

        line(&sim).task
    };

    let prompted = "protocol = 'claude'\nprompt_file = 'plans/PROMPT.md'";
    let plain = "command = ['/usr/bin/python3', 'sync.py']";
    let work_loop = "every = '1m'\nscanners.s.command = 's'\nactions.review_lesson.command = 'r'";

    assert_eq!(task_of(prompted).as_deref(), Some("PROMPT.md"));
    assert_eq!(task_of(plain).as_deref(), Some("python3 sync.py"));
    assert_eq!(task_of(work_loop).as_deref(), Some("review lesson"));
    assert_eq!(task_of("command = \"cd a\\nmake\""), None);
}

#[test]
fn a_loop_that_its_budget_paces_shows_its_work() {
    let mut sim = Sim::new(LESSONS, lessons);

    sim.pass(hours(3) + minutes(30));

    let hours = line(&sim).hours;
    assert!(
        matches!(hours[21..23], [Hour::Worked(_), Hour::Worked(_)]),
        "{hours:?}"
    );
    assert_eq!(hours[23], Hour::Hindered(Verdict::Throttled));
}
