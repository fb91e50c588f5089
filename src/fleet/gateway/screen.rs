//! What a console follows, and what it was last shown. There is no I/O or clock here.

use super::fetch::Wanted;
use crate::api::{Card, Detail, Query, Tail, TailQuery, View};
use crate::fleet::merge::{self, Fetched, Hosts};
use crate::model::Time;

#[derive(Default)]
pub struct Screen {
    query: Option<Query>,
    tail_query: Option<TailQuery>,
    fetched: Fetched,
    shown: Option<View>,
}

impl Screen {
    pub fn follows_view(&self) -> bool {
        self.query.is_some()
    }

    pub fn follows_tail(&self) -> bool {
        self.tail_query.is_some()
    }

    pub fn follow_view(&mut self, query: Query) {
        self.query = Some(query);
    }

    pub fn follow_tail(&mut self, query: TailQuery) {
        self.tail_query = Some(query);
    }

    pub fn keep_detail(&mut self, mut detail: Detail, hosts: &Hosts) {
        if let Some(host) = hosts.owner_of(&detail.agent.name) {
            host.to_our_clock(&mut detail);
        }

        self.fetched.detail = Some(detail);
    }

    pub fn keep_card(&mut self, mut card: Card, hosts: &Hosts) {
        if let Some(host) = hosts.owner_of(&card.pause.id) {
            host.to_our_clock(&mut card);
        }

        self.fetched.card = Some(card);
    }

    /// Moves a follower that wants only new lines past these.
    pub fn move_past(&mut self, tail: &Tail) {
        if let Some(query) = &mut self.tail_query
            && query.after.is_some()
        {
            query.after = Some(tail.cursor);
        }
    }

    /// Returns the view to send, unless it is the last one again within the same second.
    pub fn next_view(&mut self, hosts: &Hosts, now: Time) -> Option<View> {
        let view = merge::view(hosts, self.query.as_ref()?, &self.fetched, now);

        if let Some(shown) = &mut self.shown
            && shown.now.timestamp() == now.timestamp()
        {
            shown.now = now;
            if *shown == view {
                return None;
            }
        }

        self.shown = Some(view.clone());

        Some(view)
    }

    /// Returns what to fetch from the hosts that are online. Only what is on screen crosses the network.
    pub fn wanted(&self, hosts: &Hosts) -> Vec<Wanted> {
        let wanted = [
            self.wanted_tail(hosts),
            self.wanted_detail(hosts),
            self.wanted_card(hosts),
        ];

        wanted.into_iter().flatten().collect()
    }

    fn wanted_tail(&self, hosts: &Hosts) -> Option<Wanted> {
        let query = self.tail_query.as_ref()?;
        if !hosts.can_reach(&query.agent) {
            return None;
        }

        Some(Wanted::Tail(query.clone()))
    }

    fn wanted_detail(&self, hosts: &Hosts) -> Option<Wanted> {
        let agent = self.shown.as_ref()?.agents.current()?;
        if !hosts.can_reach(&agent.name) {
            return None;
        }

        // The filter is on the fleet's names, and could hide the agent in its host's own list.
        let query = Query {
            agent_filter: String::new(),
            ..self.query.clone()?
        };

        Some(Wanted::Detail {
            agent: agent.name.clone(),
            query,
        })
    }

    fn wanted_card(&self, hosts: &Hosts) -> Option<Wanted> {
        let pause = &self.shown.as_ref()?.card.as_ref()?.pause;
        let deep = self.query.as_ref()?.deep;

        // A pause that can be answered is whole in the summary, but for its tool call and what led up to it.
        let is_summary_enough = pause.answerable && pause.tool.is_none() && !deep;
        if is_summary_enough || !hosts.can_reach(&pause.id) {
            return None;
        }

        Some(Wanted::Card {
            pause: pause.id.clone(),
            query: Query {
                deep,
                ..Query::default()
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fleet::merge::KnownHost;
    use crate::fleet::samples::{agent, at, open_pause, snapshot_of, summary_of};
    use crate::model::Span;

    fn one_waiting_host() -> Hosts {
        let mut snapshot = snapshot_of([agent("coder")]);
        snapshot.pauses.push(open_pause(1, 0));

        let mut hosts = Hosts::default();
        hosts.insert(KnownHost::online("a", summary_of(snapshot), at(0)));

        hosts
    }

    fn showing(hosts: &Hosts) -> Screen {
        let mut screen = Screen::default();
        screen.follow_view(Query::default());
        screen.next_view(hosts, at(0)).unwrap();

        screen
    }

    #[test]
    fn an_unchanged_view_is_sent_once_a_second() {
        let hosts = one_waiting_host();
        let mut screen = showing(&hosts);

        assert_eq!(
            screen.next_view(&hosts, at(0) + Span::milliseconds(400)),
            None
        );
        assert!(screen.next_view(&hosts, at(1)).is_some());
    }

    #[test]
    fn only_the_selected_agent_is_fetched_while_its_pause_is_whole() {
        let hosts = one_waiting_host();

        let detail = Wanted::Detail {
            agent: "a/coder".into(),
            query: Query::default(),
        };
        assert_eq!(showing(&hosts).wanted(&hosts), [detail]);
    }

    #[test]
    fn the_card_of_a_tool_call_is_fetched() {
        let mut snapshot = snapshot_of([agent("coder")]);
        snapshot.pauses.push(open_pause(1, 0));
        snapshot.pauses[0].tool = Some("Edit".into());

        let mut hosts = Hosts::default();
        hosts.insert(KnownHost::online("a", summary_of(snapshot), at(0)));

        let card = Wanted::Card {
            pause: "a/1".into(),
            query: Query::default(),
        };
        assert_eq!(showing(&hosts).wanted(&hosts).last(), Some(&card));
    }

    #[test]
    fn nothing_is_fetched_from_an_offline_host() {
        let mut hosts = one_waiting_host();
        hosts.notice_silence(at(60));

        assert_eq!(showing(&hosts).wanted(&hosts), []);
    }
}
