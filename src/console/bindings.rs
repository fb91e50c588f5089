//! The one key table. Dispatch, the hints, `?` and `:` are all read from it.

use super::key_command::{GuardedCommand, KeyCommand};
use crate::api::{Seek, View};

/// A command, and the keys that it has unless the config gives it others.
pub struct Binding {
    pub command: KeyCommand,
    /// Its name under `[keys]`.
    pub name: &'static str,
    pub default_keys: &'static [&'static str],
    pub help: &'static str,
}

/// The bindings under one heading of the help.
pub struct BindingGroup {
    pub title: &'static str,
    pub bindings: &'static [Binding],
}

/// The groups whose keys work in every console.
const GENERAL_GROUPS: &[BindingGroup] = &[PAUSES, AGENTS, FINDINGS, MOVING, CONSOLE];

/// Returns the groups whose keys work in a console that shows this view.
pub fn groups_for(view: &View) -> impl Iterator<Item = &'static BindingGroup> + use<> {
    GENERAL_GROUPS
        .iter()
        .chain(view.replay.as_ref().map(|_| &REPLAY))
}

/// Returns every binding, in the order of the help.
pub fn all() -> impl Iterator<Item = &'static Binding> {
    let general = GENERAL_GROUPS.iter().flat_map(|group| group.bindings);

    general.chain(REPLAY.bindings)
}

const fn bind(
    command: KeyCommand,
    name: &'static str,
    default_keys: &'static [&'static str],
    help: &'static str,
) -> Binding {
    Binding {
        command,
        name,
        default_keys,
        help,
    }
}

#[rustfmt::skip]
const PAUSES: BindingGroup = BindingGroup {
    title: "Pauses",
    bindings: &[
        bind(KeyCommand::Guarded(GuardedCommand::Resume), "resume", &["r"], "resume the pause on screen"),
        bind(KeyCommand::Guarded(GuardedCommand::Cancel), "cancel", &["c"], "cancel it"),
        bind(KeyCommand::Note, "note", &["n"], "write a note first"),
        bind(KeyCommand::Edit, "edit", &["e"], "edit its command or input"),
        bind(KeyCommand::Choose, "option", &["o"], "choose among its options"),
        bind(KeyCommand::Guarded(GuardedCommand::ProposeRule), "always", &["A"], "propose a rule for it"),
        bind(KeyCommand::Guarded(GuardedCommand::ListRules), "rules", &["L"], "list the rules"),
        bind(KeyCommand::PreviousPause, "previous_pause", &["["], "the pause before"),
        bind(KeyCommand::NextPause, "next_pause", &["]"], "the next pause, of any agent"),
    ],
};

#[rustfmt::skip]
const AGENTS: BindingGroup = BindingGroup {
    title: "Agents",
    bindings: &[
        bind(KeyCommand::Instruct, "instruct", &["i"], "reply, or send a prompt"),
        bind(KeyCommand::Guarded(GuardedCommand::Interrupt), "interrupt", &["I"], "interrupt its turn"),
        bind(KeyCommand::Guarded(GuardedCommand::Attach), "attach", &["a"], "attach to its session"),
        bind(KeyCommand::Guarded(GuardedCommand::Diff), "diff", &["d"], "the diff of its changes"),
        bind(KeyCommand::NewAgent, "new_agent", &["N"], "start a new agent"),
        bind(KeyCommand::Guarded(GuardedCommand::Discover), "discover", &["O"], "your other sessions, on or off"),
        bind(KeyCommand::Guarded(GuardedCommand::NextTurn), "next_turn", &["t"], "the next awaiting a reply"),
        bind(KeyCommand::Guarded(GuardedCommand::NextFault), "next_fault", &["f"], "the next with a fault"),
        bind(KeyCommand::Guarded(GuardedCommand::Hold), "hold", &["h"], "hold, or release"),
        bind(KeyCommand::Guarded(GuardedCommand::Stop), "stop", &["x"], "stop (asks first)"),
        bind(KeyCommand::Guarded(GuardedCommand::Start), "start", &["S"], "start, or tick now"),
        bind(KeyCommand::Guarded(GuardedCommand::Forget), "forget", &["F"], "forget it (asks first)"),
    ],
};

#[rustfmt::skip]
const FINDINGS: BindingGroup = BindingGroup {
    title: "Findings and stderr",
    bindings: &[
        bind(KeyCommand::Guarded(GuardedCommand::Retry), "retry", &["R"], "retry the finding"),
        bind(KeyCommand::Guarded(GuardedCommand::Dismiss), "dismiss", &["D"], "dismiss the finding"),
        bind(KeyCommand::Sort, "sort", &["s"], "sort findings"),
        bind(KeyCommand::Wrap, "wrap", &["w"], "wrap long lines"),
        bind(KeyCommand::Left, "left", &["left"], "an earlier run or match"),
        bind(KeyCommand::Right, "right", &["right"], "a later run or match"),
    ],
};

#[rustfmt::skip]
const MOVING: BindingGroup = BindingGroup {
    title: "Moving",
    bindings: &[
        bind(KeyCommand::Down, "down", &["j", "down"], "down"),
        bind(KeyCommand::Up, "up", &["k", "up"], "up"),
        bind(KeyCommand::Top, "top", &["g", "home"], "to the top"),
        bind(KeyCommand::Bottom, "bottom", &["G", "end"], "to the end, and follow it"),
        bind(KeyCommand::PageUp, "page_up", &["pgup"], "a page up"),
        bind(KeyCommand::PageDown, "page_down", &["pgdn"], "a page down"),
        bind(KeyCommand::NextPane, "next_pane", &["tab"], "next pane"),
        bind(KeyCommand::PreviousPane, "previous_pane", &["backtab"], "previous pane"),
        bind(KeyCommand::Pane, "pane", &["1", "2", "3", "4", "5", "6", "7", "8"], "a pane; 8 is its runs"),
        bind(KeyCommand::Open, "open", &["enter"], "open; explain the verdict"),
        bind(KeyCommand::Back, "back", &["esc"], "back"),
        bind(KeyCommand::Zoom, "zoom", &["z"], "zoom the pane"),
        bind(KeyCommand::Filter, "filter", &["/"], "filter or search"),
    ],
};

const CONSOLE: BindingGroup = BindingGroup {
    title: "Console",
    bindings: &[
        bind(KeyCommand::Copy, "copy", &["y"], "copy what is selected"),
        bind(
            KeyCommand::Commands,
            "commands",
            &[":"],
            "search all commands",
        ),
        bind(KeyCommand::Help, "help", &["?"], "this help"),
        bind(KeyCommand::Suspend, "suspend", &["ctrl-z"], "suspend"),
        bind(KeyCommand::Quit, "quit", &["q", "ctrl-c"], "leave"),
    ],
};

/// The keys that work only in a replay.
#[rustfmt::skip]
const REPLAY: BindingGroup = BindingGroup {
    title: "Replay",
    bindings: &[
        bind(KeyCommand::Replay(Seek::Toggle), "play", &["space", "p"], "play or stop"),
        bind(KeyCommand::Replay(Seek::Step), "step", &["."], "one event on"),
        bind(KeyCommand::Replay(Seek::NextMoment), "jump", &[">"], "to the next pause or verdict"),
        bind(KeyCommand::Replay(Seek::Faster), "faster", &["+", "="], "faster"),
        bind(KeyCommand::Replay(Seek::Slower), "slower", &["-"], "slower"),
        bind(KeyCommand::Replay(Seek::Rewind), "rewind", &["0"], "to the start"),
    ],
};
