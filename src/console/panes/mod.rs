//! The panes. A new one is a file that implements [`Pane`], a name in [`PaneId`], and a field here.

mod agents;
mod budgets;
mod conversation;
mod deltas;
mod findings;
mod pane;
mod pause;
mod runs;
mod stderr;

use self::agents::AgentsPane;
use self::budgets::BudgetsPane;
use self::conversation::ConversationPane;
use self::deltas::DeltasPane;
use self::findings::FindingsPane;
pub use self::pane::{KeyResponse, Pane, Queries};
use self::pause::PausePane;
pub use self::pause::{CardHeights, Pressed, SecondPressReason, ShownCard, plain_command};
use self::runs::RunsPane;
use self::stderr::StderrPane;
use super::key_command::KeyCommand;
use super::pane_id::PaneId;
use super::scene::Scene;

#[derive(Default)]
pub struct Panes {
    pub agents: AgentsPane,
    pub pause: PausePane,
    deltas: DeltasPane,
    budgets: BudgetsPane,
    pub findings: FindingsPane,
    stderr: StderrPane,
    conversation: ConversationPane,
    pub runs: RunsPane,
}

impl Panes {
    pub fn get(&mut self, id: PaneId) -> &mut dyn Pane {
        match id {
            PaneId::Agents => &mut self.agents,
            PaneId::Pause => &mut self.pause,
            PaneId::Deltas => &mut self.deltas,
            PaneId::Budgets => &mut self.budgets,
            PaneId::Findings => &mut self.findings,
            PaneId::Stderr => &mut self.stderr,
            PaneId::Conversation => &mut self.conversation,
            PaneId::Runs => &mut self.runs,
        }
    }

    pub fn for_each(&mut self, mut visit: impl FnMut(&mut dyn Pane)) {
        for id in PaneId::ALL {
            visit(self.get(id));
        }
    }

    /// Offers a key to the focused pane, and then to the others until one claims it.
    pub fn on_key(&mut self, command: KeyCommand, scene: &Scene) -> KeyResponse {
        let mut response = self.get(scene.focus.pane()).on_key(command, scene);

        self.for_each(|pane| {
            if response == KeyResponse::Unclaimed {
                response = pane.on_spare_key(command, scene);
            }
        });

        response
    }

    /// Returns the pane that the filter key is for. One that has no filter of its own filters the agents.
    pub fn filtered(&mut self, scene: &Scene) -> &mut dyn Pane {
        let focused = scene.focus.pane();

        if self.get(focused).filter().is_some() {
            self.get(focused)
        } else {
            &mut self.agents
        }
    }
}
