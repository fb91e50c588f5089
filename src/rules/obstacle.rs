//! Why no rule can resume a pause.

/// What leaves a pause to the operator, whatever the rules say. Each reads as a clause.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RuleObstacle {
    #[error("dogwatch raised it")]
    OwnGate,
    #[error("it names no tool call")]
    NoCall,
    #[error("it cannot be answered from here")]
    NoWayBack,
    #[error("it is risky")]
    Risky,
    #[error("it is a question")]
    Question,
    #[error("it is a plan")]
    Plan,
    #[error("it has a field that rules do not understand, `{0}`")]
    UnknownField(String),
    #[error("a part of it is masked")]
    Masked,
    #[error("`{0}` does not say all that it would do")]
    UnclearTool(String),

    #[error("it is too long")]
    TooLong,
    #[error("it does not parse as a command")]
    Unparsed,
    #[error("it is more than plain words joined by &&, ||, ; or |")]
    NotPlain,

    #[error("where its files really are is not known")]
    UnresolvedFile,
    #[error("it edits a file outside the agent's folder")]
    OutsideFolder,
    #[error("it edits a pinned file, .git, or the settings of an agent program or of dogwatch")]
    GuardedFile,
}
