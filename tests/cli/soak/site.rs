//! One home, and the rounds that are played in it.

use std::fs::{self, File};

use nix::sys::stat::Mode;
use nix::unistd::mkfifo;

use super::books::{Attempt, Books, Receipt};
use super::fault::Strain;
use super::plan::{Ending, Plan};
use super::status::{Pause, Report, Status};
use crate::support::*;

/// All but `asker` run only when they are started.
const CONFIG: &str = r#"
[budgets.starts]
unit = "calls"
per_month = 100000

[agents.asker]
command = "sh asker.sh; sleep 600"
budgets = ["starts"]
cost = 1

[agents.signalled]
command = "kill -s RTMIN+1 $$"
cron = "0 0 29 2 *"

[agents.fifo]
command = ["true"]
prompt_file = "fifo"
cron = "0 0 29 2 *"

[agents.measured]
command = ["true"]
cron = "0 0 29 2 *"
metrics.m = { command = "if rm hang; then sleep 600; fi; echo 1" }
"#;

/// It outlives end-of-file, and leaves a child in a session of its own. Both hold `running`, so
/// that a second copy finds it locked.
const ASKER: &str = r#"exec 9>>running
flock -n 9 || echo $$ >> twins
echo $$ >> starts
(setsid sleep 600 &)
start=$(wc -l < starts)
n=0
while :; do
    n=$((n + 1))
    echo "{\"type\":\"pause\",\"resume_token\":\"$start-$$-$n\"}"
    read -r answer || exec sleep 600
    echo "$answer" >> answers
done"#;

pub struct Site {
    home: Home,
    books: Books,
    /// The home's name, and each round so far.
    story: Vec<String>,
}

/// A supervisor whose agent waits at a pause.
struct Stage {
    supervisor: u64,
    keeper: u64,
    pause: Pause,
}

impl Site {
    pub fn new(name: String) -> Self {
        let mut home = Home::with(CONFIG);

        if let Some(binary) = std::env::var_os("DOGWATCH_SOAK_BINARY") {
            let binary = fs::canonicalize(binary).unwrap();
            let path = format!(
                "{}:{}",
                binary.parent().unwrap().display(),
                home.env()["PATH"]
            );

            home.set("PATH", &path);
        }

        home.write("asker.sh", ASKER);
        mkfifo(&home.path("fifo"), Mode::S_IRWXU).unwrap();

        Self {
            home,
            books: Books::default(),
            story: vec![name],
        }
    }

    pub fn play(&mut self, plan: &Plan) {
        let stage = self.set_stage();
        self.story.push(format!("{plan:?}"));

        let mut strain = Strain::default();
        for fault in &plan.faults {
            fault.bring_about(&self.home, stage.supervisor, &mut strain);
        }

        let spend = json!({"type": "spend", "amount": plan.cents as f64 / 100.0});
        let answer = format!("exec dogwatch {} {}", plan.decision.word(), stage.pause.id);
        let answer = self.home.spawn(&answer);
        let emit = self
            .home
            .spawn(&format!("exec dogwatch emit --agent payer '{spend}'"));

        // The moment of the ending is the input under test.
        std::thread::sleep(plan.ending_after);
        self.end(plan.ending, &stage);

        let answer = Ran::from(answer);
        strain.lift();
        let emit = Ran::from(emit);
        self.story.push(format!("  {answer:?}\n  {emit:?}"));

        let receipt = Receipt::of(&answer);
        self.books.record_spend(plan.cents, &emit);
        self.books.record_attempt(Attempt {
            pause: stage.pause.clone(),
            decision: plan.decision,
            receipt,
        });

        self.see_ending_through(plan.ending, &stage, receipt);
    }

    /// Checks the last round, shuts down, and checks that nothing is left.
    pub fn close(mut self) {
        let stage = self.set_stage();
        self.home.ok("down");

        assert!(!self.is_any_run_left());
        until("the supervisor has gone", || !is_alive(stage.supervisor));
        assert!(!is_alive(stage.keeper));
        self.books.check_answers(&self.home.read("answers"));
    }

    /// Brings the supervisor and its agent up, and checks the books.
    fn set_stage(&mut self) -> Stage {
        until("the supervisor is up", || self.home.run("up").code == 0);

        let (status, pause) = eventually(|| {
            let status = Status::of(&self.home);

            if let Some(pause) = status.open_pause().cloned() {
                return Ok((status, pause));
            }

            // Its run may have ended with the keeper, or have been refused by the last round's fault.
            self.home.run("start asker");
            Err(format!("no pause is open in {}", self.home.ok("status")))
        });

        assert_eq!(self.home.read("twins"), "", "two copies ran at once");
        self.books.check_answers(&self.home.read("answers"));
        self.books.check_stored_resumes(&status);
        self.books.check_charges(&status, self.starts());
        self.books.check_spend(&Report::of(&self.home));

        let supervisor = status.supervisor.pid.unwrap();

        Stage {
            supervisor,
            keeper: keeper_of(supervisor),
            pause,
        }
    }

    /// Does what cuts into the answer and the emit.
    fn end(&self, ending: Ending, stage: &Stage) {
        match ending {
            Ending::GoOn | Ending::RemoveFolder => {}
            Ending::Down => {
                self.home.ok("down");
                assert!(!self.is_any_run_left());
            }
            Ending::KillSupervisor => signal(stage.supervisor, Signal::SIGKILL),
            Ending::KillKeeper => signal(stage.keeper, Signal::SIGKILL),
            Ending::KillBoth => {
                // Frozen first, so that it cannot see the keeper die and clean up.
                signal(stage.supervisor, Signal::SIGSTOP);
                until("the supervisor is frozen", || is_stopped(stage.supervisor));

                signal(stage.keeper, Signal::SIGKILL);
                signal(stage.supervisor, Signal::SIGKILL);
            }
        }
    }

    /// Waits for what must follow from an ending, once the faults have been lifted.
    fn see_ending_through(&mut self, ending: Ending, stage: &Stage, receipt: Receipt) {
        match ending {
            Ending::GoOn => {
                if receipt == Receipt::Acknowledged {
                    let token = json!(stage.pause.resume_token).to_string();

                    until("the agent has its answer", || {
                        self.home.read("answers").contains(&token)
                    });
                    self.wait_until_closed(&stage.pause);
                }
            }
            Ending::Down | Ending::KillBoth => {
                until("the supervisor has gone", || !is_alive(stage.supervisor));
            }
            Ending::KillSupervisor => {
                until("the keeper has gone", || !is_alive(stage.keeper));
                assert!(!self.is_any_run_left());
            }
            Ending::KillKeeper => {
                until("the run has gone", || !self.is_any_run_left());
                self.wait_until_closed(&stage.pause);

                // A limit stands in for a full disk, and the new keeper has inherited it.
                set_limit(
                    keeper_of(stage.supervisor),
                    Limit::FileSize,
                    libc::RLIM_INFINITY,
                );
            }
            Ending::RemoveFolder => {
                let moved = self.home.path(&format!("moved-{}", self.story.len()));
                fs::rename(self.home.path("state"), &moved).unwrap();

                self.books.begin_new_store(self.starts());
                self.home.ok("up");
                until("the first supervisor has gone", || {
                    !is_alive(stage.supervisor)
                });
            }
        }
    }

    fn wait_until_closed(&self, pause: &Pause) {
        until("the pause has closed", || {
            Status::of(&self.home)
                .open_pause()
                .is_none_or(|open| open.id != pause.id)
        });
    }

    fn starts(&self) -> usize {
        self.home.read("starts").lines().count()
    }

    /// Returns whether any process of the asker's is alive. None may be starting.
    fn is_any_run_left(&self) -> bool {
        File::open(self.home.path("running"))
            .unwrap()
            .try_lock()
            .is_err()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!(
                "{}\n{}",
                self.story.join("\n"),
                self.home.read("state/supervisor.log")
            );
        }
    }
}

/// Waits until a supervisor has a keeper, and returns its id.
fn keeper_of(supervisor: u64) -> u64 {
    let read = |path: String| fs::read_to_string(path).unwrap_or_default();

    eventually(|| {
        let children = read(format!("/proc/{supervisor}/task/{supervisor}/children"));
        let keeper = children
            .split_whitespace()
            .find(|child| read(format!("/proc/{child}/cmdline")).contains("__keeper"));

        Ok(keeper.ok_or("there is no keeper")?.parse().unwrap())
    })
}
