//! Serves the fleet's calls to this host, one at a time.

use std::convert::Infallible;
use std::io;

use async_nats::Message;
use futures_util::StreamExt;

use super::member::Member;
use super::permission::{self, Objection};
use crate::api::{Anchor, Query, Reply, Request, Subject};
use crate::fleet::local::Local;
use crate::fleet::wire::message::Call;
use crate::fleet::wire::subject::SubjectKind;
use crate::fleet::wire::{call, codec};
use crate::model::Problem;
use crate::os;

/// Serves calls until the connection or the supervisor fails.
pub async fn serve(member: &Member<'_>) -> anyhow::Result<Infallible> {
    let subject = SubjectKind::Call.of(member.name());
    let mut calls = member.client.subscribe(subject).await?;

    while let Some(message) = calls.next().await {
        let reply = answer(member, &message).await?;
        call::reply(&member.client, &message, reply).await;
    }

    anyhow::bail!("its connection was closed")
}

async fn answer(member: &Member<'_>, message: &Message) -> io::Result<Reply> {
    match codec::decode_call(message.into()) {
        Ok(Call::Ping) => Ok(Reply::Done(member.identity.issue_ticket(os::since_boot()))),
        Ok(Call::Read(request)) => read(member, request).await,
        Ok(Call::Command { ticket, request }) => command(member, &ticket, request).await,
        Err(why) => {
            tracing::debug!("a call from the fleet cannot be read");

            let host = member.name();
            let what = format!("host {host} does not understand the request ({why})");
            Ok(Reply::Refused(Problem::new(what)))
        }
    }
}

async fn read(member: &Member<'_>, request: Request) -> io::Result<Reply> {
    match permission::permitted_read(request, member.name()) {
        // A connection of its own, so that a view is sent once and not followed.
        Ok(request) => Local::connect(member.state).await?.call(&request).await,
        Err(objection) => Ok(refuse(member, objection)),
    }
}

async fn command(member: &Member<'_>, ticket: &str, request: Request) -> io::Result<Reply> {
    if !member.config.control {
        return Ok(refuse(member, Objection::NoControl));
    }

    if !member.identity.is_fresh(ticket, os::since_boot()) {
        return Ok(refuse(member, Objection::TooLate));
    }

    let Request::Operate { operation, .. } = &request else {
        return Ok(refuse(member, Objection::NotForTheFleet));
    };

    let edited = match permission::edited_pause(operation) {
        Some(pause) => subject_of(member, pause).await?,
        None => None,
    };

    let mut supervisor = Local::connect(member.state).await?;
    let snapshot = supervisor.summary(member.name()).await?;
    if let Err(objection) = permission::check_operation(operation, &snapshot, edited.as_ref()) {
        return Ok(refuse(member, objection));
    }

    tracing::info!("passing on a command from the fleet");
    supervisor.call(&request).await
}

/// Returns what a pause asks leave for, if the supervisor has a card for it.
async fn subject_of(member: &Member<'_>, pause: &str) -> io::Result<Option<Subject>> {
    let query = Query {
        pause: Anchor {
            id: Some(pause.into()),
            index: 0,
        },
        ..Query::default()
    };

    let Reply::View(view) = read(member, Request::FollowView(query)).await? else {
        return Err(io::ErrorKind::InvalidData.into());
    };

    // A view of a pause that is not there has another's card.
    match view.card {
        Some(card) if card.pause.id == pause => Ok(Some(card.subject)),
        Some(_) | None => Ok(None),
    }
}

fn refuse(member: &Member<'_>, objection: Objection) -> Reply {
    tracing::info!(?objection, "refused a call from the fleet");

    Reply::Refused(objection.explain(member.name()))
}
