//! Where each command stands in the help.

/// The commands that do one job.
pub struct CommandGroup {
    pub heading: &'static str,
    pub commands: &'static [&'static str],
}

pub const GROUPS: &[CommandGroup] = &[
    CommandGroup {
        heading: "Start here",
        commands: &["demo", "discover", "run", "init"],
    },
    CommandGroup {
        heading: "Run and watch",
        commands: &["up", "down", "reload", "watch", "exec"],
    },
    CommandGroup {
        heading: "See what is happening",
        commands: &[
            "status", "explain", "report", "diff", "tail", "runs", "findings", "budget", "events",
        ],
    },
    CommandGroup {
        heading: "Answer pauses",
        commands: &["pauses", "resume", "cancel", "rules"],
    },
    CommandGroup {
        heading: "Steer an agent",
        commands: &[
            "say",
            "interrupt",
            "attach",
            "start",
            "stop",
            "hold",
            "release",
            "tick",
            "retry",
            "dismiss",
            "forget",
        ],
    },
    CommandGroup {
        heading: "Look back",
        commands: &["replay", "usage"],
    },
    CommandGroup {
        heading: "From scripts and hooks",
        commands: &["ask", "emit", "hook"],
    },
    CommandGroup {
        heading: "Set up",
        commands: &["doctor", "notify", "schema", "completions", "man", "help"],
    },
];

/// The commands that can work on a fleet. The others refuse `--fleet`, or the fleet's hosts refuse them.
pub const FLEET_COMMANDS: &[&str] = &[
    "status",
    "explain",
    "report",
    "tail",
    "runs",
    "findings",
    "budget",
    "events",
    "pauses",
    "resume",
    "cancel",
    "say",
    "interrupt",
    "start",
    "stop",
    "hold",
    "release",
];
