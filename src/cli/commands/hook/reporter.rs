//! What the hook tells the supervisor.

use serde_json::Value;

use crate::api::{Emission, ListedSession, PauseEntry, Reply, Request};
use crate::cli::error::CommandResult;
use crate::cli::places::Places;
use crate::cli::{connection, output};
use crate::link::{self, Client};
use crate::model::{AgentName, Body, Event, PauseState};
use crate::os;
use crate::protocol::hook::{HookCall, HookMoment, Settlement};

/// A connection to a supervisor of any version, which knows our secrets.
pub struct Reporter {
    client: Client,
}

impl Reporter {
    pub fn connect(places: &Places) -> CommandResult<Self> {
        let mut client = connection::require_for_agent(places)?;
        client.send(&Request::Learn(places.env.clone()))?;

        Ok(Self { client })
    }

    /// The sessions that `discover` has listed. A supervisor of the first release has none.
    pub fn listed_sessions(&mut self) -> CommandResult<Vec<ListedSession>> {
        if self.client.link() != link::OLDEST_VERSION
            && let Reply::ListedSessions(listed) =
                connection::call(&mut self.client, &Request::ListedSessions)?
        {
            return Ok(listed);
        }

        Ok(Vec::new())
    }

    /// Closes the pauses that a call shows to be over, and records its events.
    pub fn report(
        &mut self,
        agent: &AgentName,
        call: &HookCall,
        moment: &HookMoment,
        events: Vec<Event>,
    ) -> CommandResult {
        let mut withdrawn = Vec::new();

        for pause in self.pauses_in_doubt(agent, moment)? {
            match call.settles(moment, &pause.resume_token, pause.decision) {
                Some(Settlement::Withdrawn) => withdrawn.push(withdrawal(pause.resume_token)),
                Some(Settlement::Delivered) => self.confirm_delivery(&pause)?,
                None => {}
            }
        }

        self.emit(agent, withdrawn.into_iter().chain(events))
    }

    /// Withdraws the pauses with these tokens, answered or not.
    pub fn withdraw(&mut self, agent: &AgentName, tokens: Vec<Value>) -> CommandResult {
        self.emit(agent, tokens.into_iter().map(withdrawal))
    }

    /// Records that Claude Code has taken the answer to a pause.
    pub fn confirm_delivery(&mut self, pause: &PauseEntry) -> CommandResult {
        // A supervisor of the first release has recorded that unasked.
        if self.client.link() == link::OLDEST_VERSION {
            return Ok(());
        }

        if let Ok(id) = pause.id.parse() {
            connection::perform(&mut self.client, &Request::ConfirmDelivery(id))?;
        }

        Ok(())
    }

    pub fn emit(
        &mut self,
        agent: &AgentName,
        events: impl IntoIterator<Item = Event>,
    ) -> CommandResult {
        let lines = events.into_iter().map(|it| it.to_json(None, os::now()));

        let emission = Emission {
            id: os::nonce(),
            agent: agent.clone(),
            lines: lines.collect(),
            skipped: Vec::new(),
        };
        let reply = connection::call(&mut self.client, &Request::Emit(emission))?;

        // Claude Code keeps a hook's stderr out of the model's way.
        if let Reply::Emitted { skipped } = &reply
            && let Some(why) = skipped.first()
        {
            output::warn(format!("skipped: {why}"));
        } else if let Reply::Refused(problem) = &reply {
            output::warn(format!("not recorded: {problem}"));
        }

        Ok(())
    }

    /// The agent's pauses that are open or only answered, unless this moment can settle none.
    fn pauses_in_doubt(
        &mut self,
        agent: &AgentName,
        moment: &HookMoment,
    ) -> CommandResult<Vec<PauseEntry>> {
        if matches!(moment, HookMoment::Asks(_) | HookMoment::Other) {
            return Ok(Vec::new());
        }

        // A supervisor of the first release can only tell of all agents at once.
        let request = if self.client.link() == link::OLDEST_VERSION {
            Request::Summary
        } else {
            Request::PendingPauses(agent.clone())
        };

        let reply = connection::call(&mut self.client, &request)?;
        let mut pauses = connection::expect_snapshot(reply)?.pauses;
        pauses.retain(|pause| {
            pause.agent == *agent && matches!(pause.state, PauseState::Open | PauseState::Answered)
        });

        Ok(pauses)
    }
}

fn withdrawal(resume_token: Value) -> Event {
    Body::PauseClosed { resume_token }.into()
}
