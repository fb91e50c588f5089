//! The arguments of the commands that steer an agent.

use clap::Args;

#[derive(Args)]
pub struct SayArgs {
    /// As `dogwatch status` lists it
    pub agent: String,

    /// The prompt
    #[arg(allow_hyphen_values = true)]
    pub text: String,
}

#[derive(Args)]
pub struct AttachArgs {
    /// As `dogwatch status` lists it
    pub agent: String,

    /// End its turn, if it is in one, without asking
    #[arg(short, long)]
    pub yes: bool,
}

#[derive(Args)]
pub struct StartArgs {
    /// As `dogwatch status` lists it
    pub agent: String,

    /// Begin a new session, even if it keeps one for all its runs
    #[arg(long)]
    pub fresh: bool,
}

#[derive(Args)]
pub struct RetryArgs {
    /// As `dogwatch status` lists it
    pub agent: String,

    /// As `dogwatch findings` lists them
    #[arg(required = true, value_name = "FINDING")]
    pub findings: Vec<String>,
}

#[derive(Args)]
pub struct FindingArgs {
    /// As `dogwatch status` lists it
    pub agent: String,

    /// As `dogwatch findings` lists it
    pub finding: String,
}
