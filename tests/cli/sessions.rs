//! `run --until`, and what is said where a session cannot go on. The real programs are in tests/interop.

use crate::support::*;

#[test]
fn a_loop_in_one_line_is_waited_for_until_its_goal_is_met() {
    let home = Home::new();

    home.ok("run text --wait --until '[ $(cat tries | wc -l) = 3 ]' -- sh -c 'echo >> tries'");

    assert_eq!(home.read("tries"), "\n\n\n");
}

#[test]
fn a_loop_that_has_spent_its_budget_is_a_failure_to_its_caller() {
    let home = Home::new();
    let spend = say(json!({"type": "spend", "amount": 1}));
    home.write("work.sh", format!("echo >> tries; {spend}"));

    home.run("run --wait --until false --budget '$2' -- sh work.sh")
        .fails(1, "spent the $2.00 of its --budget");

    assert_eq!(home.read("tries"), "\n\n");
}

#[test]
fn a_value_that_cannot_be_meant_is_refused_before_anything_runs() {
    let home = Home::new();
    let cases = [
        ("--budget 0", "dollars above 0"),
        ("--budget lots", "dollars above 0"),
        ("--until ' '", "the command is empty"),
        ("--session 'claude --resume 7'", "the session's id alone"),
    ];

    for (option, saying) in cases {
        home.run(&format!("run claude hi {option}"))
            .fails(2, saying);
    }
}

#[test]
fn a_run_that_down_has_cut_off_fails_the_check() {
    let home = Home::with("");
    home.ok("run --name a --detach -- sleep 600");
    home.wait_for_first_pid();

    home.ok("down");
    home.ok("up");

    home.wait_for_cause("cut_off");
    assert_eq!(home.run("status --check").code, 1);
}

#[test]
fn attach_says_what_can_be_done_for_a_program_with_no_terminal() {
    let home = Home::agent("sleep 600", "");
    home.wait_for_first_pid();

    let mut terminal = Terminal::open(&home, "attach a", 200, 10);

    terminal.shows("`dogwatch say` sends it a prompt");
    assert_eq!(terminal.exit_code(), 1);
    assert_eq!(home.json("status")["runs"][0]["outcome"], Value::Null);
}

#[test]
fn a_new_budget_starts_from_nothing_after_a_restart() {
    let home = Home::new();
    let spend = say(json!({"type": "spend", "amount": 3}));
    home.write("work.sh", format!("echo >> tries; {spend}"));

    for _ in 0..2 {
        home.run("run --name a --wait --budget 3 -- sh work.sh");
        home.run("down");
    }

    assert_eq!(home.read("tries"), "\n\n");
}
