//! How much a report lists of each agent. What goes over is counted.

/// Above this many agents each gets less, so that the whole stays a few megabytes.
const FEW_AGENTS: usize = 50;

/// The most items of each kind.
#[derive(Clone, Copy)]
pub struct ReportRoom {
    pub commits: usize,
    pub files: usize,
    pub findings: usize,
    pub answers: usize,
}

impl ReportRoom {
    pub fn for_each_of(agents: usize) -> Self {
        if agents <= FEW_AGENTS {
            return Self {
                commits: 200,
                files: 100,
                findings: 100,
                answers: 20,
            };
        }

        Self {
            commits: 5,
            files: 5,
            findings: 5,
            answers: 2,
        }
    }
}
