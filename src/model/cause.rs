//! Why an agent has its verdict, and what to do about it.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use super::{AgentName, TextVisitor, Verdict};

/// Declares [`CauseCode`] from one line for each code.
macro_rules! cause_codes {
    ($($variant:ident = $text:literal,)+) => {
        /// Names the rule that found a cause.
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
        #[serde(from = "String")]
        pub enum CauseCode {
            $($variant,)+
            /// A later version's code, from its log or its host.
            Other(String),
        }

        impl CauseCode {
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $text,)+
                    Self::Other(code) => code,
                }
            }
        }

        impl From<String> for CauseCode {
            fn from(code: String) -> Self {
                match code.as_str() {
                    $($text => Self::$variant,)+
                    _ => Self::Other(code),
                }
            }
        }
    };
}

cause_codes! {
    Unreachable = "unreachable",
    Overdue = "overdue",
    MissingPath = "missing_path",
    CostExceedsLimit = "cost_exceeds_limit",
    SpendUnknown = "spend_unknown",
    PlaceholderSecret = "placeholder_secret",
    UnknownAction = "unknown_action",
    QueueStuck = "queue_stuck",
    AuthFailed = "auth_failed",
    PermissionDenied = "permission_denied",
    StoreFailing = "store_failing",
    HealBroken = "heal_broken",
    CheckFailing = "check_failing",
    RunFailed = "run_failed",
    MetricUnreadable = "metric_unreadable",
    StdinWait = "stdin_wait",
    PipeBlocked = "pipe_blocked",
    Silent = "silent",
    StepLoop = "step_loop",
    ProgressNotWritten = "progress_not_written",
    FailureNotRetried = "failure_not_retried",
    ReportOnly = "report_only",
    RepeatingReports = "repeating_reports",
    NoProgress = "no_progress",
    NoMetric = "no_metric",
    RateLimited = "rate_limited",
    BudgetSpent = "budget_spent",
}

impl fmt::Display for CauseCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for CauseCode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl PartialEq<&str> for CauseCode {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

/// What to do about a cause. In JSON it is its plain text, so one that has been read back has no command.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "String")]
pub struct Remedy {
    lead: String,
    command: Option<RemedyCommand>,
}

/// A `dogwatch` command in a remedy, and the words that follow it.
#[derive(Clone, Debug, PartialEq)]
struct RemedyCommand {
    verb: String,
    agent: AgentName,
    rest: String,
}

impl Remedy {
    /// A remedy that reads ``{lead}`dogwatch {verb} {agent}`{rest}``.
    pub fn with_command(
        lead: impl Into<String>,
        verb: &str,
        agent: &AgentName,
        rest: impl Into<String>,
    ) -> Self {
        let command = RemedyCommand {
            verb: verb.to_owned(),
            agent: agent.clone(),
            rest: rest.into(),
        };

        Self {
            lead: lead.into(),
            command: Some(command),
        }
    }

    /// Makes the command name its agent as a fleet does: `host/agent`.
    #[allow(dead_code)] // SHIM
    pub fn qualify(&mut self, host: &str) {
        if let Some(command) = &mut self.command {
            command.agent = format!("{host}/{}", command.agent).into();
        }
    }

    /// Visits everything that could hold a secret.
    pub fn visit(&mut self, visitor: &dyn TextVisitor) {
        visitor.text(&mut self.lead);

        if let Some(command) = &mut self.command {
            let mut agent = command.agent.to_string();
            visitor.text(&mut agent);
            command.agent = agent.into();

            visitor.text(&mut command.rest);
        }
    }
}

impl From<String> for Remedy {
    fn from(text: String) -> Self {
        Self {
            lead: text,
            command: None,
        }
    }
}

impl From<&str> for Remedy {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lead)?;

        if let Some(RemedyCommand { verb, agent, rest }) = &self.command {
            write!(f, "`dogwatch {verb} {agent}`{rest}")?;
        }

        Ok(())
    }
}

impl Serialize for Remedy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One reason for a verdict, or a warning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub code: CauseCode,
    pub evidence: String,
    pub remedy: Remedy,
    /// The verdict that this cause gives. Without one it is only a warning.
    pub verdict: Option<Verdict>,
}

impl Cause {
    pub fn sentence(&self) -> String {
        format!("{} {}", self.evidence, self.remedy)
    }

    /// Sorts the worst first, and warnings last.
    pub fn rank(&self) -> Verdict {
        self.verdict.unwrap_or(Verdict::Done)
    }
}

/// A cause, and whom it bears on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub agent: Option<AgentName>,
    #[serde(flatten)]
    pub cause: Cause,
}
