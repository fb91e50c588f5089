//! A call to one host, and its reply.
//!
//! A reply may be larger than the server allows, so it goes in pieces. The first byte of each piece
//! says whether more follow.

use async_nats::{Client, Message, StatusCode, Subscriber};
use futures_util::StreamExt;

use super::codec::{self, Received};
use super::message::Call;
use super::server::{PATIENCE, is_connected, largest_payload};
use super::subject::SubjectKind;
use super::version;
use crate::api::Reply;
use crate::model::{Problem, limits};

/// Room for a snapshot with all the pauses that it may list, each of which may give its command twice.
const LONGEST_REPLY: usize = 3 * (limits::OPEN_PAUSE_BYTES + limits::HISTORY * limits::PAUSE);

const MORE_PIECES: u8 = b'+';
const LAST_PIECE: u8 = b'.';

/// Why a call got no reply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unanswered {
    /// Nothing was sent, or nobody was there to get it.
    Absent,
    /// It may or may not have arrived.
    Silent,
}

/// Calls a host, and waits a short while for its reply.
pub async fn call(client: &Client, host: &str, call: &Call) -> Result<Reply, Unanswered> {
    let payload = codec::encode(call);
    if payload.len() > largest_payload(client) {
        let problem = Problem::new("it is larger than the fleet's server allows");
        return Ok(Reply::Refused(problem.with_help("do it on that host")));
    }

    let exchange = async {
        let pieces = send(client, host, payload).await?;
        receive(pieces, host, call).await
    };
    let reply = tokio::time::timeout(PATIENCE, exchange)
        .await
        .unwrap_or(Err(Unanswered::Silent));

    if let Err(why) = &reply {
        tracing::debug!(host, ?why, "a call got no reply");
    }

    reply
}

/// Publishes a call, and returns the subscription on which its reply will come.
async fn send(client: &Client, host: &str, payload: Vec<u8>) -> Result<Subscriber, Unanswered> {
    let inbox = client.new_inbox();
    let Ok(pieces) = client.subscribe(inbox.clone()).await else {
        return Err(Unanswered::Absent);
    };

    // The client would keep the call, and send it once it has reconnected.
    if !is_connected(client) {
        return Err(Unanswered::Absent);
    }

    let subject = SubjectKind::Call.of(host);
    client
        .publish_with_reply_and_headers(subject, inbox, version::headers(), payload.into())
        .await
        .map_err(|_| Unanswered::Absent)?;

    Ok(pieces)
}

/// Puts a reply together. One that cannot be read becomes a refusal that says so.
async fn receive(mut pieces: Subscriber, host: &str, call: &Call) -> Result<Reply, Unanswered> {
    let mut payload = Vec::new();

    let last_piece = loop {
        let piece = pieces.next().await.ok_or(Unanswered::Silent)?;
        if piece.status == Some(StatusCode::NO_RESPONDERS) {
            return Err(Unanswered::Absent);
        }

        let (&mark, bytes) = piece.payload.split_first().ok_or(Unanswered::Absent)?;
        payload.extend_from_slice(bytes);

        if mark == LAST_PIECE || payload.len() > LONGEST_REPLY {
            break piece;
        }
    };

    let whole = Received {
        headers: last_piece.headers.as_ref(),
        payload: &payload,
    };

    Ok(
        codec::decode_reply(host, call, whole).unwrap_or_else(|why| {
            tracing::debug!(host, "a reply cannot be read");
            let what = format!("host {host} runs another version of dogwatch ({why})");
            Reply::Refused(Problem::new(what))
        }),
    )
}

/// Replies to the message that carried a call, if its sender waits for that.
pub async fn reply(client: &Client, call: &Message, reply: Reply) {
    let Some(inbox) = &call.reply else {
        return;
    };

    let payload = codec::encode_reply(reply, call.headers.as_ref());

    for piece in pieces(&payload, largest_payload(client)) {
        let published = client
            .publish_with_headers(inbox.clone(), version::headers(), piece.into())
            .await;

        // A caller that gets no last piece times out, and says so.
        if let Err(error) = published {
            tracing::warn!(%error, "a reply to the fleet could not be sent");
            return;
        }
    }
}

/// Cuts a reply into pieces of `size` bytes and a mark.
fn pieces(payload: &[u8], size: usize) -> impl Iterator<Item = Vec<u8>> {
    let count = payload.len().div_ceil(size);

    payload.chunks(size).enumerate().map(move |(index, bytes)| {
        let is_last = index + 1 == count;
        let mark = if is_last { LAST_PIECE } else { MORE_PIECES };

        [&[mark], bytes].concat()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_piece_of_a_reply_says_whether_more_follow() {
        let pieces: Vec<_> = pieces(b"abcdef", 3).collect();

        assert_eq!(pieces, [b"+abc", b".def"]);
    }
}
