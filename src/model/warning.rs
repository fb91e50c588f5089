//! Trouble that belongs to no one agent.

use super::named::named;

named! {
    /// What a warning is about. A topic has one warning at a time, and warnings are shown in this order.
    WarningTopic {
        Notify = "[notify]",
        /// The topic to which the phone's buttons post cannot be listened to.
        ReplyUrl = "[notify] reply_url",
        /// The notice of a closed pause could not be taken off the phone.
        Withdrawal = "[notify] deletion",
        ReportCommand = "[report] command",
        ReportUrl = "[report] url",
        /// Events were dropped because their agent could not be added.
        Agents = "agents",
        /// The agent programs' folders cannot be watched.
        Discover = "discover",
        /// Codex's shared daemon cannot be reached.
        CodexDaemon = "codex daemon",
        Fleet = "fleet",
        /// Stands until the host has joined its fleet, or failed to.
        FleetJoining = "fleet joining",
        Keeper = "keeper",
        Prometheus = "prometheus",
        Reload = "reload",
        /// The daily report could not be written.
        Report = "report",
        /// The rules in force are not those of the config.
        Rules = "rules",
        Spool = "spool",
        /// A file of the supervisor's own could not be made again, or another had taken its place.
        StateFolder = "state folder",
    }
}
