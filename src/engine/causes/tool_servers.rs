//! An MCP server that the agent lists did not start. The agent goes on without its tools.

use super::case::Case;
use super::rule::Evidence;

pub fn tool_server_down(case: &Case) -> Vec<Evidence> {
    let mut found = Vec::new();

    for (name, server) in &case.history().servers_down {
        let mut text = format!("Its MCP server {name} did not start, so it lacks those tools");
        if let Some(why) = &server.why {
            text = format!("{text}: {why}");
        }

        let remedy =
            "Mend the server's command or its login, or take it out of the agent's config.";
        found.push(Evidence::new(text, remedy).into_warning());
    }

    found
}
