//! Whether Claude Code's MCP servers have started.

use serde_json::{Value, json};

use super::control;
use crate::model::ToolServerState;
use crate::protocol::in_flight::InFlight;
use crate::protocol::json::Loose;
use crate::protocol::out::Out;

/// The id of our request for the servers' states.
pub const STATUS_ID: &str = "dogwatch-mcp-status";

const NEEDS_SIGN_IN: &str = "it needs a sign-in";

#[derive(Default)]
pub struct ToolServers {
    inquiry: Inquiry,
    /// What was last reported of each, by its name.
    reported: InFlight<ServerStatus>,
}

#[derive(PartialEq)]
struct ServerStatus {
    state: ToolServerState,
    why: Option<String>,
}

/// A turn begins with the servers' states. Asking also gives the reason for a failure, and the end
/// of a start that was still pending.
#[derive(Default, PartialEq)]
enum Inquiry {
    #[default]
    Needless,
    Wanted,
    Sent,
}

impl ToolServers {
    /// Takes the `mcp_servers` of an `init` frame.
    pub fn listed(&mut self, servers: &Value, out: &mut Out) {
        let is_first = self.reported.is_empty();
        self.report(servers, out);

        if has_status(servers, "pending") || (is_first && has_status(servers, "failed")) {
            self.inquiry = Inquiry::Wanted;
        }
    }

    /// Asks for the servers' states, if there is more to learn.
    pub fn inquire(&mut self, out: &mut Out) {
        if self.inquiry == Inquiry::Wanted {
            self.inquiry = Inquiry::Sent;
            control::ask(STATUS_ID, &json!({"subtype": "mcp_status"}), out);
        }
    }

    /// Takes the reply to [`Self::inquire`].
    pub fn answered(&mut self, reply: &Value, out: &mut Out) {
        let servers = &reply["mcpServers"];
        self.report(servers, out);

        self.inquiry = if has_status(servers, "pending") {
            Inquiry::Wanted
        } else {
            Inquiry::Needless
        };
    }

    /// Reports what is news. A state that comes again without its reason is not.
    fn report(&mut self, servers: &Value, out: &mut Out) {
        for server in servers.items() {
            let name = &server["name"];
            let Some(status) = status_of(server) else {
                continue;
            };

            let is_known = self.reported.get(name).is_some_and(|known| {
                *known == status || (known.state == status.state && status.why.is_none())
            });
            if is_known || name.text().is_empty() {
                continue;
            }

            out.tool_server(name.text(), status.state, status.why.clone());
            self.reported.insert(name, status);
        }
    }
}

fn has_status(servers: &Value, status: &str) -> bool {
    let mut servers = servers.items().iter();

    servers.any(|server| server["status"] == status)
}

/// Returns None for a server that is still starting, or that the user has switched off.
fn status_of(server: &Value) -> Option<ServerStatus> {
    let down = |why| ServerStatus {
        state: ToolServerState::Down,
        why,
    };

    match server["status"].text() {
        "connected" => Some(ServerStatus {
            state: ToolServerState::Up,
            why: None,
        }),
        "failed" => Some(down(server["error"].non_empty_text())),
        "needs-auth" => Some(down(Some(NEEDS_SIGN_IN.into()))),
        _ => None,
    }
}
