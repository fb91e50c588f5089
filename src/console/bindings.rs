//! The one key table. Dispatch, the hints, `?` and `:` are all read from it.

use super::action::{Action, GuardedAction};
use crate::api::{Seek, View};

/// An action, and the keys that it has unless the config gives it others.
pub struct Binding {
    pub action: Action,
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
    action: Action,
    name: &'static str,
    default_keys: &'static [&'static str],
    help: &'static str,
) -> Binding {
    Binding {
        action,
        name,
        default_keys,
        help,
    }
}

#[rustfmt::skip]
const PAUSES: BindingGroup = BindingGroup {
    title: "Pauses",
    bindings: &[
        bind(Action::Guarded(GuardedAction::Resume), "resume", &["r"], "resume the pause on screen"),
        bind(Action::Guarded(GuardedAction::Cancel), "cancel", &["c"], "cancel it"),
        bind(Action::Note, "note", &["n"], "write a note first"),
        bind(Action::Edit, "edit", &["e"], "edit its command or input"),
        bind(Action::Choose, "option", &["o"], "choose among its options"),
        bind(Action::Guarded(GuardedAction::ProposeRule), "always", &["A"], "propose a rule for it"),
        bind(Action::Guarded(GuardedAction::ListRules), "rules", &["L"], "list the rules"),
        bind(Action::PreviousPause, "previous_pause", &["["], "the pause before"),
        bind(Action::NextPause, "next_pause", &["]"], "the next pause, of any agent"),
    ],
};

#[rustfmt::skip]
const AGENTS: BindingGroup = BindingGroup {
    title: "Agents",
    bindings: &[
        bind(Action::Instruct, "instruct", &["i"], "reply, or send a prompt"),
        bind(Action::Guarded(GuardedAction::Interrupt), "interrupt", &["I"], "interrupt its turn"),
        bind(Action::Guarded(GuardedAction::Attach), "attach", &["a"], "attach to its session"),
        bind(Action::Guarded(GuardedAction::Diff), "diff", &["d"], "the diff of its changes"),
        bind(Action::NewAgent, "new_agent", &["N"], "start a new agent"),
        bind(Action::Guarded(GuardedAction::Discover), "discover", &["O"], "your other sessions, on or off"),
        bind(Action::Guarded(GuardedAction::NextTurn), "next_turn", &["t"], "the next awaiting a reply"),
        bind(Action::Guarded(GuardedAction::NextFault), "next_fault", &["f"], "the next with a fault"),
        bind(Action::Guarded(GuardedAction::Hold), "hold", &["h"], "hold, or release"),
        bind(Action::Guarded(GuardedAction::Stop), "stop", &["x"], "stop (asks first)"),
        bind(Action::Guarded(GuardedAction::Start), "start", &["S"], "start, or tick now"),
        bind(Action::Guarded(GuardedAction::Forget), "forget", &["F"], "forget it (asks first)"),
    ],
};

#[rustfmt::skip]
const FINDINGS: BindingGroup = BindingGroup {
    title: "Findings and stderr",
    bindings: &[
        bind(Action::Guarded(GuardedAction::Retry), "retry", &["R"], "retry the finding"),
        bind(Action::Guarded(GuardedAction::Dismiss), "dismiss", &["D"], "dismiss the finding"),
        bind(Action::Sort, "sort", &["s"], "sort findings"),
        bind(Action::Wrap, "wrap", &["w"], "wrap long lines"),
        bind(Action::Left, "left", &["left"], "an earlier run or match"),
        bind(Action::Right, "right", &["right"], "a later run or match"),
    ],
};

#[rustfmt::skip]
const MOVING: BindingGroup = BindingGroup {
    title: "Moving",
    bindings: &[
        bind(Action::Down, "down", &["j", "down"], "down"),
        bind(Action::Up, "up", &["k", "up"], "up"),
        bind(Action::Top, "top", &["g", "home"], "to the top"),
        bind(Action::Bottom, "bottom", &["G", "end"], "to the end, and follow it"),
        bind(Action::PageUp, "page_up", &["pgup"], "a page up"),
        bind(Action::PageDown, "page_down", &["pgdn"], "a page down"),
        bind(Action::NextPane, "next_pane", &["tab"], "next pane"),
        bind(Action::PreviousPane, "previous_pane", &["backtab"], "previous pane"),
        bind(Action::Pane, "pane", &["1", "2", "3", "4", "5", "6", "7", "8"], "a pane; 8 is its runs"),
        bind(Action::Open, "open", &["enter"], "open; explain the verdict"),
        bind(Action::Back, "back", &["esc"], "back"),
        bind(Action::Zoom, "zoom", &["z"], "zoom the pane"),
        bind(Action::Filter, "filter", &["/"], "filter or search"),
    ],
};

const CONSOLE: BindingGroup = BindingGroup {
    title: "Console",
    bindings: &[
        bind(Action::Copy, "copy", &["y"], "copy what is selected"),
        bind(Action::Commands, "commands", &[":"], "search all commands"),
        bind(Action::Help, "help", &["?"], "this help"),
        bind(Action::Suspend, "suspend", &["ctrl-z"], "suspend"),
        bind(Action::Quit, "quit", &["q", "ctrl-c"], "leave"),
    ],
};

/// The keys that work only in a replay.
#[rustfmt::skip]
const REPLAY: BindingGroup = BindingGroup {
    title: "Replay",
    bindings: &[
        bind(Action::Replay(Seek::Toggle), "play", &["space", "p"], "play or stop"),
        bind(Action::Replay(Seek::Step), "step", &["."], "one event on"),
        bind(Action::Replay(Seek::NextMoment), "jump", &[">"], "to the next pause or verdict"),
        bind(Action::Replay(Seek::Faster), "faster", &["+", "="], "faster"),
        bind(Action::Replay(Seek::Slower), "slower", &["-"], "slower"),
        bind(Action::Replay(Seek::Rewind), "rewind", &["0"], "to the start"),
    ],
};
