//! Lines of an agent's that could not be used.

use crate::engine::input::LostFrame;
use crate::engine::outbox::Outbox;
use crate::model::{AgentName, AgentRow, Fact, Skip};

/// The log tells of this many, and after that only of each power of two.
const ALL_LOGGED: u64 = 100;

/// How many lines were skipped, and the last of them.
pub struct Skips {
    agent: AgentName,
    count: u64,
    last: Option<Skip>,
    lost_frame: Option<LostFrame>,
}

impl Skips {
    pub fn load(row: &AgentRow) -> Self {
        let last = row.last_skip.clone().map(|why| Skip {
            why,
            subject: row.last_skip_subject,
        });

        Self {
            agent: row.name.clone(),
            count: row.skipped,
            last,
            lost_frame: None,
        }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn last(&self) -> Option<&Skip> {
        self.last.as_ref()
    }

    /// The agent's last frame, if its filter failed on that.
    pub fn lost_frame(&self) -> Option<&LostFrame> {
        self.lost_frame.as_ref()
    }

    pub fn set_lost_frame(&mut self, lost: Option<LostFrame>) {
        self.lost_frame = lost;
    }

    pub fn record(&mut self, skip: Skip, out: &mut Outbox) {
        self.count_one();

        if self.count <= ALL_LOGGED || self.count.is_power_of_two() {
            let why = skip.why.clone();
            out.fact(&self.agent, Fact::Skipped { why });
        }

        self.last = Some(skip);
    }

    /// Counts a line, and no more. A replayed log has told of it already.
    pub fn count_one(&mut self) {
        self.count += 1;
    }
}
