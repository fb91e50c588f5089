//! What probes see. They only observe; the engine judges.

use super::SessionId;
use super::aliases::Time;
use super::amount::Amount;
use super::change_details::ChangeDetails;
use super::document::{DocumentReading, FileFault};
use super::measured_change::MeasuredChange;
use super::named::named;
use super::past_commit::PastCommit;
use super::problem::Problem;

/// One look at an agent's files.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProbeResult {
    pub flaws: Vec<Flaw>,
    pub pins: Vec<PinnedFile>,
    /// Its `until` lacks a file that its prompt asks it to write. That is no flaw.
    pub awaits_own_work: bool,
    pub readings: Vec<MetricProbe>,
    /// Those that have changed, in the order in which they were read.
    pub documents: Vec<DocumentReading>,
    /// Why its log cannot be followed. Only `doctor` looks: a supervisor hears of that from its watch.
    pub log_fault: Option<FileFault>,
    /// The name of the top folder of the repository that it works in, if it works in one.
    pub repository: Option<String>,
}

/// One look at the repository around an agent's folder.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RepositoryLook {
    /// `None` outside a repository, or if that was not read.
    pub git: Option<GitChange>,
    /// The branch that is checked out there.
    pub branch: Option<String>,
    /// The commits of the period that was asked for, if one was.
    pub past: Vec<PastCommit>,
    /// Why its repository could not be read. What changed there is then unknown.
    pub git_fault: Option<Problem>,
}

/// Something that the config needs, and the machine lacks.
#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    /// A path that is not there, or where what is there is of no use.
    Missing {
        owner: ConfigPart,
        kind: PathKind,
        path: String,
        /// Why what is there is of no use, if something is.
        unusable: Option<String>,
        /// Another folder of the config that has it.
        found_in: Option<String>,
        /// How to install it, for a program that we know.
        install: Option<String>,
    },
    /// A credential that cannot work. This carries its name, and never its value.
    Credential {
        owner: ConfigPart,
        name: String,
        fault: CredentialFault,
    },
}

impl Flaw {
    /// The `until` or `before` whose program or script this shows to be missing.
    pub fn broken_check(&self) -> Option<&ConfigPart> {
        let Self::Missing { owner, kind, .. } = self else {
            return None;
        };

        let is_check = matches!(
            owner,
            ConfigPart::Until | ConfigPart::UntilScript | ConfigPart::Before(_)
        );
        if is_check && *kind != PathKind::Folder {
            Some(owner)
        } else {
            None
        }
    }
}

/// The part of the config that a flaw is in.
#[derive(Clone, Debug, PartialEq)]
pub enum ConfigPart {
    Agent,
    Action(String),
    /// The `before` command of the agent or of an action.
    Before(Box<ConfigPart>),
    Until,
    /// A file that `until` runs and that is in the agent's own folder, so that a run may write it.
    UntilScript,
    Scanner(String),
    Check(String),
    Heal(String),
    Other(String),
}

impl ConfigPart {
    /// Whether this is the `before` command of `part`.
    pub fn is_before_of(&self, part: &Self) -> bool {
        matches!(self, Self::Before(guarded) if **guarded == *part)
    }
}

named! {
    /// What a missing path was meant to be.
    PathKind {
        Folder = "folder",
        Program = "program",
        Script = "script",
        Pin = "pinned file",
        Prompt = "prompt file",
    }
}

named! {
    /// What is wrong with a credential. Each spelling follows the credential's name in a sentence.
    CredentialFault {
        Unset = "is not set",
        Empty = "is empty",
        StandIn = "is a placeholder",
    }
}

/// What a check's output says that it could not find or run.
#[derive(Clone, Debug, PartialEq)]
pub enum NotFound {
    /// A program or script that its own command names. This is the line that says so.
    OwnProgram(String),
    /// A file that one of its tests tried to run, and that the agent may yet write.
    CodeUnderTest,
}

/// A pinned file as it was read.
#[derive(Clone, Debug, PartialEq)]
pub struct PinnedFile {
    pub path: String,
    pub sha256: String,
    pub text: String,
}

/// A metric as it was read from its file.
#[derive(Clone, Debug, PartialEq)]
pub struct MetricProbe {
    pub name: String,
    pub value: Result<Amount, Problem>,
    /// When the file was last written, if it has a date that can be believed.
    pub written_at: Option<Time>,
}

/// What has changed in a repository since the last look.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GitChange {
    pub commits: u64,
    pub files: Vec<String>,
    /// How many more files changed than are named.
    pub unlisted_files: u64,
    pub details: ChangeDetails,
    /// Oldest first.
    pub changes: Vec<MeasuredChange>,
    /// All that happened is that work which was counted before has been committed or merged.
    pub has_carried_work: bool,
}

/// One look at a quiet process tree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TreeSample {
    /// A process that reads our stdin pipe while the rest of the tree only waits.
    pub stdin_reader: Option<String>,
    /// A process that waits to write to a full pipe.
    pub blocked_writer: Option<String>,
    /// A number that changes with any I/O, CPU time or new process in the tree.
    pub activity: u64,
}

/// What was done in an operator's terminal, while that had an agent's session.
#[derive(Clone, Debug, PartialEq)]
pub struct HandWork {
    /// The session that it was last in.
    pub session: SessionId,
    pub last_message: String,
}
