//! A file for each table, and here the work that spans several of them.

mod agents;
pub mod bookmarks;
mod checks;
mod days;
mod documents;
mod event_ids;
pub mod events;
pub mod filings;
mod findings;
mod followed_logs;
mod followed_sessions;
mod history;
mod ledgers;
mod meta;
mod metrics;
pub mod milestones;
mod moments;
mod notices;
mod own_budgets;
pub mod pauses;
mod phone_notices;
mod pins;
mod recipes;
mod rules;
pub mod runs;
mod session_totals;
pub mod tails;
mod tally;

use rusqlite::Connection;

use super::error::ReadError;
use super::room::Pages;
use crate::model::{
    Calendar, Changes, Period, Rows, Saved, Tally, TallyKind, Time, TimedTally, limits,
};

/// Returns the live rows and the recent history, all as of one moment.
pub fn load(db: &Connection) -> Result<Saved, ReadError> {
    let db = db.unchecked_transaction()?;

    let rows = Rows {
        meta: meta::load(&db)?,
        agents: agents::load(&db)?,
        recipes: recipes::load(&db)?,
        pauses: pauses::load(&db)?,
        rules: rules::load(&db)?,
        findings: findings::load(&db)?,
        metrics: metrics::load(&db)?,
        runs: runs::load(&db)?,
        ledgers: ledgers::load(&db)?,
        own_budgets: own_budgets::load(&db)?,
        pins: pins::load(&db)?,
        documents: documents::load(&db)?,
        followed_logs: followed_logs::load(&db)?,
        checks: checks::load(&db)?,
        session_totals: session_totals::load(&db)?,
        followed_sessions: followed_sessions::load(&db)?,
        notices: notices::load(&db)?,
        phone_notices: phone_notices::load(&db)?,
    };

    Ok(Saved {
        rows,
        days: days::load(&db)?,
        recent: events::load(&db)?,
        event_ids: event_ids::load(&db)?,
    })
}

/// Writes all of the changes, or none.
pub fn write(db: &Connection, changes: &Changes) -> rusqlite::Result<()> {
    let Changes {
        rows,
        removed,
        forgotten,
        tallies,
        event_ids,
        milestones,
        filings,
        log,
        durable: _,
    } = changes;

    let db = db.unchecked_transaction()?;

    delete_rows(&db, removed)?;
    put_rows(&db, rows)?;

    for TimedTally { at, tally } in tallies {
        if tally.kind == TallyKind::Past {
            // An agent that is forgotten and comes back reads the same days again.
            days::replace(&db, tally)?;
        } else {
            days::add(&db, tally)?;
            moments::add(&db, *at, tally)?;
        }
    }

    for ids in event_ids {
        event_ids::add(&db, ids)?;
    }

    for agent in forgotten {
        forget_agent(&db, agent)?;
    }

    for_each(&db, milestones, milestones::add)?;
    for_each(&db, filings, filings::add)?;
    events::append(&db, log)?;

    db.commit()
}

fn put_rows(db: &Connection, rows: &Rows) -> rusqlite::Result<()> {
    let Rows {
        meta,
        agents,
        recipes,
        pauses,
        rules,
        findings,
        metrics,
        runs,
        ledgers,
        own_budgets,
        pins,
        documents,
        followed_logs,
        checks,
        session_totals,
        followed_sessions,
        notices,
        phone_notices,
    } = rows;

    for_each(db, meta.as_slice(), meta::put)?;
    for_each(db, agents, agents::put)?;
    for_each(db, recipes, recipes::put)?;
    for_each(db, pauses, pauses::put)?;
    for_each(db, rules, rules::put)?;
    for_each(db, findings, findings::put)?;
    for_each(db, metrics, metrics::put)?;
    for_each(db, runs, runs::put)?;
    for_each(db, ledgers, ledgers::put)?;
    for_each(db, own_budgets, own_budgets::put)?;
    for_each(db, pins, pins::put)?;
    for_each(db, documents, documents::put)?;
    for_each(db, followed_logs, followed_logs::put)?;
    for_each(db, checks, checks::put)?;
    for_each(db, session_totals, session_totals::put)?;
    for_each(db, followed_sessions, followed_sessions::put)?;
    for_each(db, notices, notices::put)?;
    for_each(db, phone_notices, phone_notices::put)
}

fn delete_rows(db: &Connection, rows: &Rows) -> rusqlite::Result<()> {
    let Rows {
        meta: _,
        agents,
        recipes,
        pauses,
        rules,
        findings,
        metrics,
        runs,
        ledgers,
        own_budgets,
        pins,
        documents,
        followed_logs,
        checks,
        session_totals,
        followed_sessions,
        notices,
        phone_notices,
    } = rows;

    for_each(db, agents, agents::delete)?;
    for_each(db, recipes, recipes::delete)?;
    for_each(db, pauses, pauses::delete)?;
    for_each(db, rules, rules::delete)?;
    for_each(db, findings, findings::delete)?;
    for_each(db, metrics, metrics::delete)?;
    for_each(db, runs, runs::delete)?;
    for_each(db, ledgers, ledgers::delete)?;
    for_each(db, own_budgets, own_budgets::delete)?;
    for_each(db, pins, pins::delete)?;
    for_each(db, documents, documents::delete)?;
    for_each(db, followed_logs, followed_logs::delete)?;
    for_each(db, checks, checks::delete)?;
    for_each(db, session_totals, session_totals::delete)?;
    for_each(db, followed_sessions, followed_sessions::delete)?;
    for_each(db, notices, notices::delete)?;
    for_each(db, phone_notices, phone_notices::delete)
}

fn for_each<R>(
    db: &Connection,
    rows: &[R],
    write: fn(&Connection, &R) -> rusqlite::Result<()>,
) -> rusqlite::Result<()> {
    for row in rows {
        write(db, row)?;
    }

    Ok(())
}

/// Drops everything of an agent's but its history: the log, its runs and pauses, and its totals.
fn forget_agent(db: &Connection, agent: &str) -> rusqlite::Result<()> {
    agents::forget_agent(db, agent)?;
    recipes::forget_agent(db, agent)?;
    findings::forget_agent(db, agent)?;
    metrics::forget_agent(db, agent)?;
    own_budgets::forget_agent(db, agent)?;
    pins::forget_agent(db, agent)?;
    documents::forget_agent(db, agent)?;
    followed_logs::forget_agent(db, agent)?;
    event_ids::forget_agent(db, agent)?;
    tails::forget_agent(db, agent)
}

/// Returns what was counted in a period. Where the seconds have been pruned, whole days stand in.
pub fn totals(
    db: &Connection,
    period: Period,
    calendar: &Calendar,
    now: Time,
) -> Result<Vec<Tally>, ReadError> {
    match period {
        Period::Today => days::on(db, calendar.day_of(now)),
        Period::Day(day) => days::on(db, day),
        Period::Between(since, until) => {
            let first_day = calendar.day_of(since);
            let last_day = calendar.day_of(until);

            let mut totals = moments::between(db, since, until)?;
            totals.extend(days::without_moments(db, first_day, last_day)?);

            Ok(totals)
        }
    }
}

/// Drops up to `most` rows of each table that are older than `cutoff`, or over the size limit.
/// Returns how many rows went, tails aside, which all go at once.
pub fn prune(
    db: &Connection,
    first_seq: u64,
    cutoff: Time,
    calendar: &Calendar,
    most: usize,
) -> rusqlite::Result<usize> {
    let db = db.unchecked_transaction()?;

    let pages = Pages::count(&db)?;

    let mut dropped = if pages.all_bytes - pages.unused_bytes > limits::STORE_BYTES {
        events::prune_oldest(&db, most)? + prune_beside_log(&db, most)?
    } else {
        events::prune(&db, first_seq, cutoff, most)?
    };

    // Seconds go by whole days, so that a day's total can stand in for them.
    let first_day_kept = calendar.day_of(cutoff);
    dropped += moments::prune(&db, calendar.start_of(first_day_kept))?;

    dropped += milestones::prune(&db, cutoff, most)?;
    dropped += filings::prune(&db, cutoff, most)?;
    dropped += runs::HISTORY.prune(&db, cutoff, most)?;
    dropped += pauses::HISTORY.prune(&db, cutoff, most)?;
    tails::prune(&db)?;

    db.commit()?;

    Ok(dropped)
}

/// Drops some of the milestones and filings that are older than all of the log. Returns how many.
fn prune_beside_log(db: &Connection, most: usize) -> rusqlite::Result<usize> {
    let Some(cutoff) = events::first_time(db)? else {
        return Ok(0);
    };

    Ok(milestones::prune(db, cutoff, most)? + filings::prune(db, cutoff, most)?)
}
