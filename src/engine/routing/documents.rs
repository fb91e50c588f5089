//! Turns the readings of an agent's documents into the events that are news.

use crate::engine::agent::Agent;
use crate::engine::outbox::Outbox;
use crate::engine::roster::Roster;
use crate::model::{
    Body, Calendar, DocumentEntry, DocumentReading, Event, FileFault, FileFaultKind, FindingKey,
    FindingRow, FindingState, FindingUpdate, Skip, SkipSubject, Time, WallClock,
};

/// Takes in the readings of the `owner`'s documents. Returns the events that they had not given.
pub fn take(
    roster: &mut Roster,
    owner: &str,
    readings: Vec<DocumentReading>,
    calendar: &Calendar,
    out: &mut Outbox,
) -> Vec<Event> {
    let Some(agent) = roster.edit_quietly(owner) else {
        return Vec::new();
    };

    let mut news = Vec::new();
    for reading in readings {
        news.extend(take_reading(agent, reading, calendar, out));
    }

    for event in &mut news {
        let known = FindingKey::of(event).and_then(|key| finding(roster, owner, &key));

        if known.is_some_and(|row| row.state == FindingState::Resolved)
            && let Body::Finding(update) = &mut event.body
        {
            update.state.get_or_insert(FindingState::Queued);
        }
    }

    news
}

/// Returns an event that resolves each finding which its document no longer gives.
///
/// They are heard last, so that what a history says of such a finding is counted first.
pub fn resolutions(roster: &mut Roster, owner: &str, now: Time) -> Vec<Event> {
    let Some(agent) = roster.edit_quietly(owner) else {
        return Vec::new();
    };
    let spec = agent.spec().clone();
    let listed = &spec.files.documents;

    let mut gone = agent.documents_mut().forget_unlisted(listed);
    gone.extend(
        agent
            .documents()
            .dropped_findings(listed)
            .into_iter()
            .cloned(),
    );

    if !listed.is_empty() {
        agent.findings_mut().prune(now);
    }

    let is_open = |key: &FindingKey| {
        let row = finding(roster, owner, key);

        row.is_some_and(|row| !row.is_ours() && !row.is_closed())
    };

    gone.into_iter().filter(is_open).map(resolution).collect()
}

fn finding<'a>(roster: &'a Roster, owner: &str, key: &FindingKey) -> Option<&'a FindingRow> {
    let agent = roster.get(key.agent.as_deref().unwrap_or(owner))?;

    agent.findings().get(&key.id)
}

fn resolution(key: FindingKey) -> Event {
    let update = FindingUpdate {
        id: key.id.to_string(),
        state: Some(FindingState::Resolved),
        ..FindingUpdate::default()
    };

    Event {
        agent: key.agent,
        ..Body::Finding(Box::new(update)).into()
    }
}

fn take_reading(
    agent: &mut Agent,
    reading: DocumentReading,
    calendar: &Calendar,
    out: &mut Outbox,
) -> Vec<Event> {
    let now = out.now();
    let document = &reading.document;
    let written_at = reading.written_at.map_or(now, |at| at.min(now));

    // A file that was out of reach is tried again, whether or not it changes.
    let is_unreachable = |fault: &FileFault| fault.kind == FileFaultKind::Unreachable;
    if !reading.entries.as_ref().is_err_and(is_unreachable) {
        agent.documents_mut().record_stamp(document, reading.stamp);
    }

    let entries = match reading.entries {
        Ok(entries) => entries,
        Err(fault) => {
            record_fault(agent, document, fault, written_at, out);
            return Vec::new();
        }
    };

    let last = agent.documents().last_reading(document);
    let is_first = last.is_none();
    let has_new_filter = last.is_some_and(|last| last.filter != reading.filter);

    // A file that is put back with its old date is still news.
    let dated = last.map_or(written_at, |last| last.read_at.clamp(written_at, now));

    let sorted = agent
        .documents_mut()
        .replace(document, reading.filter, entries, now);
    confirm_budgets(agent, sorted.repeated, dated);
    agent.health_mut().record_activity(written_at);

    let mut news = Vec::new();
    for entry in sorted.new {
        for skip in entry.skipped {
            agent.skips_mut().record(skip, out);
        }
        news.extend(entry.events);
    }

    if has_new_filter {
        news = news
            .into_iter()
            .filter_map(|it| retold(it, agent))
            .collect();
    }

    sort_by_time(&mut news, calendar);

    for event in &mut news {
        if is_first && event.is_undated() {
            excuse_old_success(event);
        }

        event.ts.get_or_insert(dated);
    }

    news
}

/// Puts the events that give a time in its order, since a history may have its newest first.
///
/// The others keep their places. One with only a date stays behind a neighbour of the same day.
fn sort_by_time(events: &mut [Event], calendar: &Calendar) {
    let mut clock = WallClock::default();
    let mut places = Vec::new();
    let mut timed: Vec<(Time, Event)> = Vec::new();

    for (place, event) in events.iter().enumerate() {
        // A bad time is reported when its event is heard. One in the future keeps its order here.
        let mut placed = event.clone();
        let _ = clock.place_times(&mut placed, calendar, Time::MAX_UTC);

        let Some(mut at) = placed.ts else {
            continue;
        };

        if WallClock::has_only_date(event)
            && let Some((previous, _)) = timed.last()
            && calendar.day_of(*previous) == calendar.day_of(at)
        {
            at = *previous;
        }

        places.push(place);
        timed.push((at, event.clone()));
    }

    timed.sort_by_key(|(at, _)| *at);

    for (place, (_, event)) in places.into_iter().zip(timed) {
        events[place] = event;
    }
}

/// Returns what stands of an event that a new filter has made of old entries. What happened once
/// must not count twice.
fn retold(mut event: Event, agent: &Agent) -> Option<Event> {
    if let Body::Finding(update) = &mut event.body {
        let known = agent.findings().get(&update.id);

        if known.is_some_and(|row| row.handled_at.is_some() || row.failed_at.is_some()) {
            update.state = None;
        }

        return Some(event);
    }

    let is_total = matches!(&event.body, Body::Metric(reading) if reading.value.is_some());
    if is_total || matches!(event.body, Body::Budget(_)) {
        Some(event)
    } else {
        None
    }
}

fn record_fault(agent: &mut Agent, document: &str, fault: FileFault, at: Time, out: &mut Outbox) {
    if fault.kind == FileFaultKind::Unusable {
        let skip = Skip {
            why: format!("{document}: {}", fault.problem.what),
            subject: SkipSubject::Other,
        };
        agent.skips_mut().record(skip, out);
    }

    agent.documents_mut().record_fault(document, fault, at);
}

/// A budget that is written again unchanged still holds, though that is nothing to log.
fn confirm_budgets(agent: &mut Agent, repeated: Vec<DocumentEntry>, at: Time) {
    for event in repeated.into_iter().flat_map(|entry| entry.events) {
        if let Body::Budget(budget) = &event.body
            && event.agent.is_none()
            && event.is_undated()
        {
            agent.own_budgets_mut().confirm(budget, at);
        }
    }
}

/// A success of unknown age may have moved its metric before we first read that.
fn excuse_old_success(event: &mut Event) {
    if let Body::Finding(update) = &mut event.body
        && update.state == Some(FindingState::Done)
        && !update.is_task()
    {
        update.moves = None;
    }
}
