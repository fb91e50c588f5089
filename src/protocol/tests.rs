//! Every recording of a real agent, replayed through its adapter.
//!
//! The recorded operator's moves are made again through the adapter, and the snapshot shows what we
//! made of them: pauses, answers, steps, outcome and spend.

mod claude_spend;
mod lines;
mod live;
mod lost_results;
pub(super) mod peer;
mod replays;
mod specs;
mod tool_calls;
mod trace;

use self::replays::{replay_ag_ui, replay_hook, replay_stdio};
use crate::model::Protocol;
use crate::testing::recordings::recordings;

#[test]
fn stdio_recordings() {
    let folders = [
        ("claude", Protocol::Claude),
        ("codex-app-server", Protocol::Codex),
        ("codex-exec", Protocol::CodexExec),
        ("gemini-acp", Protocol::Gemini),
        ("pi-rpc", Protocol::Pi),
    ];

    for (folder, protocol) in folders {
        let traces: String = recordings(folder)
            .iter()
            .map(|recording| replay_stdio(protocol, recording))
            .collect();

        insta::assert_snapshot!(folder, traces);
    }
}

#[test]
fn ag_ui_recordings() {
    let traces: String = recordings("ag-ui").iter().map(replay_ag_ui).collect();

    insta::assert_snapshot!(traces);
}

#[test]
fn hook_recordings() {
    let traces: String = recordings("claude-hooks").iter().map(replay_hook).collect();

    insta::assert_snapshot!(traces);
}
