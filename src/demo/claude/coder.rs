//! The demo's `coder`: it mends a flaky test, and asks before it edits and before it pushes.

use std::fs;
use std::time::Duration;

use serde_json::json;

use super::Script;
use super::session::{Halt, Permission, StandInSession};
use super::tools::{self, Edited, PretendedCommand, StandInEdit};

pub const BRANCH: &str = "fix/flaky-login";
pub const TEST_FILE: &str = "tests/login.rs";

/// This file stands for the remote: it is there once the branch has been pushed.
const PUSHED_MARK: &str = "../shop.pushed";

const PLAN: [&str; 4] = [
    "Reproduce the failure",
    "Wait for the cookie",
    "Run the whole suite",
    "Push the branch",
];

const FIX: StandInEdit = StandInEdit {
    file: TEST_FILE,
    old: "    sleep(Duration::from_millis(200));",
    new: "    client.wait_for_cookie(\"session\")?;",
};

const FAILING_TEST: PretendedCommand = PretendedCommand {
    line: "cargo test login",
    takes: Duration::from_millis(400),
    output: "running 3 tests
test login::a_session_expires ... ok
test login::a_wrong_password_is_refused ... ok
test login::redirects ... FAILED

---- login::redirects stdout ----
thread 'login::redirects' panicked at tests/login.rs:36:5:
assertion `left == right` failed
  left: None
 right: Some(\"guest\")

test result: FAILED. 2 passed; 1 failed; finished in 0.41s",
    exit_code: 101,
};

const WHOLE_SUITE: PretendedCommand = PretendedCommand {
    line: "cargo test",
    takes: Duration::from_millis(1_200),
    output: "running 212 tests
test login::a_session_expires ... ok
test login::a_wrong_password_is_refused ... ok
test login::redirects ... ok

test result: ok. 212 passed; 0 failed; finished in 1.19s",
    exit_code: 0,
};

const PUSH: PretendedCommand = PretendedCommand {
    line: "git push origin fix/flaky-login",
    takes: Duration::from_millis(500),
    output: "To git.example.com:shop.git\n * [new branch]      fix/flaky-login -> fix/flaky-login",
    exit_code: 0,
};

const DIAGNOSIS: &str = "The test reads the session **before the redirect has set it**: \
    it sleeps for 200 ms, and a busy machine takes longer. \
    I will wait for the `session` cookie, and not for a fixed time.";

const FINAL_ANSWER: &str = "## The login test is steady

I fixed `login::redirects`, and pushed the branch `fix/flaky-login`.

- **Cause:** the test slept for 200 ms, and then read a session that the redirect had not always set.
- **Fix:** it now waits for the `session` cookie.
- **Tests:** all 212 pass.

The branch is ready for review.";

/// The step of its plan that it has come to.
#[derive(Clone, Copy, Default, PartialEq)]
enum PlanStage {
    #[default]
    Reproduce,
    Fix,
    Test,
    Push,
    Finished,
}

#[derive(Default)]
pub struct Coder {
    stage: PlanStage,
}

impl Script for Coder {
    /// Goes on from where the last turn stopped.
    fn take_turn(&mut self, prompt: &str, session: &mut StandInSession) -> Result<String, Halt> {
        if session.folder().join(PUSHED_MARK).exists() {
            return follow_up(prompt, session);
        }

        // An earlier process may have made the edit.
        let test = fs::read_to_string(session.folder().join(TEST_FILE))?;
        if self.stage == PlanStage::Reproduce && !test.contains(FIX.old) {
            self.stage = PlanStage::Test;
        }

        session.say(match self.stage {
            PlanStage::Reproduce => {
                "I will reproduce the failure first, and then look for its cause."
            }
            PlanStage::Fix | PlanStage::Test | PlanStage::Push | PlanStage::Finished => {
                "Understood. I will go on from where I stopped."
            }
        })?;

        loop {
            let last_words = match self.stage {
                PlanStage::Reproduce => self.reproduce(session)?,
                PlanStage::Fix => self.fix(session)?,
                PlanStage::Test => self.test(session)?,
                PlanStage::Push => self.push(session)?,
                PlanStage::Finished => Some(FINAL_ANSWER.to_owned()),
            };

            session.take_up_notes()?;
            if let Some(last_words) = last_words {
                return Ok(last_words);
            }
        }
    }
}

/// Each step moves the stage on, or else returns the words with which the turn ends.
impl Coder {
    fn reproduce(&mut self, session: &mut StandInSession) -> Result<Option<String>, Halt> {
        session.report_plan_windows()?;
        self.enter(PlanStage::Reproduce, session)?;

        tools::read(session, TEST_FILE)?;
        tools::run(session, &FAILING_TEST)?;
        self.enter(PlanStage::Fix, session)?;

        session.say(DIAGNOSIS)?;
        Ok(None)
    }

    fn fix(&mut self, session: &mut StandInSession) -> Result<Option<String>, Halt> {
        tools::begin_edit(session, &FIX)?;

        let accept_edits =
            json!({"type": "setMode", "mode": "acceptEdits", "destination": "session"});
        let input = match session.ask(json!([accept_edits]))? {
            Permission::Allowed { input } => input,
            Permission::Denied { message } => {
                return give_way(session, "I left `tests/login.rs` as it is", &message);
            }
        };

        // Whatever path the operator gives, no other file is touched.
        let allowed = StandInEdit {
            file: TEST_FILE,
            old: input["old_string"].as_str().unwrap_or_default(),
            new: input["new_string"].as_str().unwrap_or_default(),
        };
        if tools::finish_edit(session, &allowed)? == Edited::TextNotFound {
            let words =
                "The text to replace is not in `tests/login.rs`. Reply, and I will try again.";

            return Ok(Some(words.to_owned()));
        }

        self.enter(PlanStage::Test, session)?;
        Ok(None)
    }

    fn test(&mut self, session: &mut StandInSession) -> Result<Option<String>, Halt> {
        tools::run(session, &WHOLE_SUITE)?;
        tools::commit(session, "Wait for the session cookie in the login test")?;
        self.enter(PlanStage::Push, session)?;

        session.say("All **212 tests** pass, and the fix is committed.")?;
        Ok(None)
    }

    fn push(&mut self, session: &mut StandInSession) -> Result<Option<String>, Halt> {
        session.begin_call("Bash", json!({"command": PUSH.line}))?;

        let input = match session.ask(json!([]))? {
            Permission::Allowed { input } => input,
            Permission::Denied { message } => {
                return give_way(
                    session,
                    "The fix is committed, and I did not push it",
                    &message,
                );
            }
        };

        let line = input["command"].as_str().unwrap_or_default();
        if !line.starts_with("git push") {
            session.fail_call("The demo runs no commands.")?;

            return Ok(Some(format!(
                "You changed the command to `{line}`, which the demo does not run. \
                 The branch is not pushed. Reply, and I will ask again."
            )));
        }

        tools::finish_command(session, &PUSH)?;
        fs::write(session.folder().join(PUSHED_MARK), "")?;
        self.enter(PlanStage::Finished, session)?;

        if line != PUSH.line {
            session.say(&format!("I used your command, `{line}`."))?;
        }

        Ok(None)
    }

    /// Moves to a stage, and ticks the steps before it.
    fn enter(&mut self, stage: PlanStage, session: &mut StandInSession) -> Result<(), Halt> {
        self.stage = stage;

        Ok(tools::write_plan(session, &PLAN, stage as usize)?)
    }
}

/// Ends a call that the operator has refused, and returns the words for that.
fn give_way(
    session: &mut StandInSession,
    state: &str,
    message: &str,
) -> Result<Option<String>, Halt> {
    session.fail_call(message)?;

    Ok(Some(format!(
        "{state}, as I was told:\n\n> {message}\n\nReply, and I will ask again."
    )))
}

/// Answers a prompt that comes after its task is done.
fn follow_up(prompt: &str, session: &mut StandInSession) -> Result<String, Halt> {
    let prompt = prompt.to_lowercase();

    let answer = if prompt.contains("why") || prompt.contains("explain") {
        "`POST /login` answers with a redirect, and the **redirect** sets the session. \
         A fixed sleep races with that, and waiting for the cookie cannot."
    } else if prompt.contains("test") {
        tools::run(session, &WHOLE_SUITE)?;
        "I ran the whole suite again, and all **212 tests** pass."
    } else {
        "The fix is on `fix/flaky-login`, and my plan is done. I am the demo's stand-in, \
         so I cannot take on new work, but I can **explain** the fix or run the **tests** again."
    };

    Ok(answer.to_owned())
}
