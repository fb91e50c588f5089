//! One agent's state. The modules beside this one each add a concern to it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use chrono::NaiveDate;

use super::causes::Judgement;
use super::findings::Summary;
use super::progress::Looks;
use super::runs::OpenRun;
use super::table::{Alarm, Table, Tracked};
use super::work::Work;
use super::world::World;
use super::{Effect, Link};
use crate::config::AgentSpec;
use crate::model::*;

const FEED_LINES: usize = 200;
const FEED_BYTES: usize = 256 << 10;

pub struct Agent {
    pub name: AgentName,
    pub spec: Arc<AgentSpec>,
    /// Whether this supervisor has been asked to run or follow it.
    pub enabled: bool,
    pub is_listed: bool,
    /// It goes as soon as its processes have.
    pub forgotten: bool,

    pub row: Tracked<AgentRow>,
    pub findings: Table<FindingId, FindingRow>,
    pub metrics: Table<String, MetricRow>,
    pub own_budgets: Table<String, OwnBudgetRow>,
    pub pins: Table<String, PinRow>,
    pub days: BTreeMap<(TallyKind, String), BTreeMap<NaiveDate, Amount>>,
    pub seen: SeenIds,
    pub feed: VecDeque<Logged>,
    feed_bytes: usize,

    /// Its own or its action's process.
    pub process: Option<ProcessId>,
    pub run: Option<OpenRun>,
    pub work: Work,
    pub looks: Looks,
    pub link: Link,
    subscribed: Option<Arc<AgentSpec>>,
    /// Since when it has been paused or held.
    idled_at: Option<Time>,

    pub summary: Summary,
    pub judgement: Judgement,
    /// In a replay: the causes that the log's own supervisor last gave.
    pub witnessed: Vec<Cause>,
    pub wake_at: Option<Time>,
}

impl Agent {
    pub fn new(row: AgentRow) -> Self {
        Self {
            name: row.name.as_str().into(),
            spec: Arc::new(AgentSpec::observed(&row.name)),
            enabled: false,
            is_listed: false,
            forgotten: false,
            row: Tracked::stored(row),
            findings: Table::default(),
            metrics: Table::default(),
            own_budgets: Table::default(),
            pins: Table::default(),
            days: BTreeMap::new(),
            seen: SeenIds::default(),
            feed: VecDeque::new(),
            feed_bytes: 0,
            process: None,
            run: None,
            work: Work::default(),
            looks: Looks::default(),
            link: Link::Down,
            subscribed: None,
            idled_at: None,
            summary: Summary::default(),
            judgement: Judgement::default(),
            witnessed: Vec::new(),
            wake_at: None,
        }
    }

    pub fn signs(&mut self) -> &mut HealthHistory {
        &mut self.row.edit().health
    }

    pub fn fact(&self, fact: Fact, world: &mut World) {
        world.fact(Some(&self.name), fact);
    }

    /// Starts what can start, and judges the result.
    pub fn settle(&mut self, world: &mut World) {
        let alarm = Alarm::at(world.now);
        self.keep_subscribed(world);
        if world.acts() && self.enabled {
            self.drive(world, &alarm);
            self.keep_looking(world, &alarm);
        } else {
            world.drop_claim(&self.name);
            self.looks.after_run = false;
        }
        self.keep_time(world);
        self.watch_process(world, &alarm);
        self.summarise(world);
        self.judge(world, &alarm);
        self.wake_at = alarm.next();
    }

    pub fn is_stopped(&self) -> bool {
        self.row.finished == Some(Finish::Stopped)
    }

    fn keep_subscribed(&mut self, world: &mut World) {
        let wanted =
            (world.acts() && self.enabled && !self.is_stopped()).then(|| self.spec.clone());
        let wanted = wanted.filter(|spec| spec.subscription().is_some());
        if wanted == self.subscribed {
            return;
        }
        if self.subscribed.is_some() {
            world.effects.push(Effect::Unsubscribe(self.name.clone()));
            self.connection(Link::Down, world);
        }
        if let Some(subscription) = wanted.as_ref().and_then(|spec| spec.subscription()) {
            let (max_frame, max_tail) = (self.spec.settings.max_frame, self.spec.settings.max_tail);
            let subscription = Box::new(subscription.clone());
            world.effects.push(Effect::Subscribe {
                agent: self.name.clone(),
                subscription,
                max_frame,
                max_tail,
            });
        }
        self.subscribed = wanted;
    }

    pub fn connection(&mut self, link: Link, world: &mut World) {
        match &link {
            _ if self.subscribed.is_none() || link == self.link => return,
            Link::Up => self.fact(Fact::Connection { error: None }, world),
            Link::Failed(error) => self.fact(
                Fact::Connection {
                    error: Some(error.clone()),
                },
                world,
            ),
            Link::Down => {}
        }
        world.subscription_changed(&self.name, link == Link::Up);
        self.link = link;
    }

    /// Time on a pause or held counts toward no limit.
    fn keep_time(&mut self, world: &mut World) {
        let paused = world.pauses.is_waiting(&self.name);
        world.set_standing(&self.name, self.row.held, paused);
        match (self.idled_at, paused || self.row.held) {
            (None, true) => self.idled_at = Some(world.now),
            (Some(since), false) => {
                self.idled_at = None;
                if let Some(run) = &mut self.run {
                    run.heard_at = world.now;
                }
                if let Some(began) = self.row.health.effort.since {
                    self.signs().effort.since = Some((began + (world.now - since)).min(world.now));
                }
            }
            _ => {}
        }
    }

    /// Counts something that could not be used. The log tells of the first hundred, then of ever fewer.
    pub fn skip(&mut self, why: String, world: &mut World) {
        self.skip_about(SkipSubject::Other, why, world);
    }

    pub fn skip_about(&mut self, subject: SkipSubject, why: String, world: &mut World) {
        let row = self.row.edit();
        row.last_skip_subject = subject;
        row.skipped += 1;
        row.last_skip = Some(why.clone());
        if row.skipped <= 100 || row.skipped.is_power_of_two() {
            self.fact(Fact::Skipped { why }, world);
        }
    }

    pub fn feed(&mut self, line: &Logged) {
        let Some(line) = super::show::for_feed(line) else {
            return;
        };
        self.feed_bytes += line.json.len();
        self.feed.push_back(line);
        while self.feed.len() > FEED_LINES || self.feed_bytes > FEED_BYTES {
            self.feed_bytes -= self.feed.pop_front().map_or(0, |old| old.json.len());
        }
    }

    pub fn mark_all_changed(&mut self) {
        self.row.edit();
        self.findings.mark_all_changed();
        self.metrics.mark_all_changed();
        self.own_budgets.mark_all_changed();
        self.pins.mark_all_changed();
    }

    pub fn save(&mut self, changes: &mut Changes) {
        let Changes { rows, removed, .. } = changes;
        rows.agents.extend(self.row.take_changed());
        self.findings
            .save(&mut rows.findings, &mut removed.findings);
        self.metrics.save(&mut rows.metrics, &mut removed.metrics);
        self.own_budgets
            .save(&mut rows.own_budgets, &mut removed.own_budgets);
        self.pins.save(&mut rows.pins, &mut removed.pins);
        if !self.seen.fresh.is_empty() {
            changes.event_ids.push(EventIds {
                agent: self.name.clone(),
                hashes: std::mem::take(&mut self.seen.fresh),
            });
        }
    }
}

/// The hashes of an agent's latest event ids. An index on them would cost the store most of its speed.
#[derive(Default)]
pub struct SeenIds {
    order: VecDeque<u64>,
    set: foldhash::HashSet<u64>,
    fresh: Vec<u64>,
}

impl SeenIds {
    /// False for a repeat.
    pub fn admit(&mut self, id: &str) -> bool {
        // FNV-1a, because the hashes are stored and must mean the same to the next release.
        let hash = id.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        let is_new = self.load(hash);
        self.fresh.extend(is_new.then_some(hash));
        is_new
    }

    pub fn load(&mut self, hash: u64) -> bool {
        if !self.set.insert(hash) {
            return false;
        }
        self.order.push_back(hash);
        if self.order.len() > limits::EVENT_IDS
            && let Some(old) = self.order.pop_front()
        {
            self.set.remove(&old);
        }
        true
    }
}
