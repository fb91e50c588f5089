//! What probes see. They only observe; the engine judges.

use super::{Amount, Problem, named};

/// The part of the config that a flaw is in.
#[derive(Clone, Debug, PartialEq)]
pub enum ConfigPart {
    Agent,
    Action(String),
    Scanner(String),
    Check(String),
    Heal(String),
    Other(String),
}

named! {
    PathKind {
        Folder = "folder",
        Program = "program",
        Script = "script",
        Pin = "pinned file",
        Prompt = "prompt file",
    }
}

named! {
    CredentialFault { Unset = "is not set", Empty = "is empty", StandIn = "is a placeholder" }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Flaw {
    Missing {
        owner: ConfigPart,
        kind: PathKind,
        path: String,
        /// Another folder of the config that has it.
        found_in: Option<String>,
        install: Option<String>,
    },
    /// It carries the credential's name, never its value.
    Credential {
        owner: ConfigPart,
        name: String,
        fault: CredentialFault,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct PinnedFile {
    pub path: String,
    pub sha256: String,
    pub text: String,
}

/// What changed in a repository since the last look.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GitChange {
    pub commits: u64,
    pub files: Vec<String>,
}

/// A metric as it was read from its file.
#[derive(Clone, Debug, PartialEq)]
pub struct MetricProbe {
    pub name: String,
    pub value: Result<Amount, Problem>,
}

/// One look at an agent's files.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProbeResult {
    pub flaws: Vec<Flaw>,
    pub pins: Vec<PinnedFile>,
    pub readings: Vec<MetricProbe>,
    /// None outside a repository.
    pub git: Option<GitChange>,
}

/// One look at a quiet process tree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TreeSample {
    /// A process that reads our stdin pipe while the rest of the tree only waits.
    pub stdin_reader: Option<String>,
    pub blocked_writer: Option<String>,
    /// Changes with any I/O, CPU time or new process in the tree.
    pub activity: u64,
}

pub type TreeSight = TreeSample; // SHIM
