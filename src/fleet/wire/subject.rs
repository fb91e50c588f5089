//! The subjects, `dogwatch.TOPIC.HOST`, and the streams that keep two of them.

/// The stream that keeps the latest summary of each host.
pub const HOSTS_STREAM: &str = "DOGWATCH_HOSTS";
/// The stream that keeps every host's log.
pub const LOG_STREAM: &str = "DOGWATCH_LOG";
/// Only hosts whose summary is not stored listen here. No host can have this name, and a console
/// that may call every host may publish to it.
pub const ROLL_CALL: &str = "dogwatch.call.@unstored";

/// What a subject carries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SubjectKind {
    Summary,
    Beat,
    Log,
    Call,
}

impl SubjectKind {
    /// Returns this topic's subject for one host.
    pub fn of(self, host: &str) -> String {
        let topic = match self {
            Self::Summary => "host",
            Self::Beat => "beat",
            Self::Log => "log",
            Self::Call => "call",
        };

        format!("dogwatch.{topic}.{host}")
    }

    /// Returns the pattern that matches this topic's subject for every host.
    pub fn of_every_host(self) -> String {
        self.of("*")
    }
}

/// Returns the host that a subject is about.
pub fn host_of(subject: &str) -> &str {
    subject.rsplit_once('.').map_or(subject, |(_, host)| host)
}
