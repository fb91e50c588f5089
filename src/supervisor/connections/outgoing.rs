//! Writing to a client: its replies first, then its view, then its tail.

use std::io;

use futures_util::future::OptionFuture;
use tokio::io::AsyncWriteExt;
use tokio::net::unix::OwnedWriteHalf;

use super::tail_follower::TailFollower;
use crate::api::Reply;
use crate::engine::{Delivery, Input};
use crate::link;
use crate::supervisor::caller::{self, Mailbox, Queued, QueuedReply};
use crate::supervisor::hub::Hub;

pub struct ReplyWriter<'a> {
    stream: OwnedWriteHalf,
    mailbox: Mailbox,
    tail: Option<TailFollower>,
    /// The version of the link that the client reads.
    version: u32,
    hub: &'a Hub,
}

impl<'a> ReplyWriter<'a> {
    pub fn new(stream: OwnedWriteHalf, mailbox: Mailbox, hub: &'a Hub) -> Self {
        Self {
            stream,
            mailbox,
            tail: None,
            version: link::OLDEST_VERSION,
            hub,
        }
    }

    /// Writes whatever comes, until a write fails.
    pub async fn write_until_closed(&mut self) -> io::Result<()> {
        loop {
            let secrets = self.hub.secrets();
            let next_tail = OptionFuture::from(self.tail.as_mut().map(|tail| tail.next(secrets)));

            tokio::select! {
                biased;
                Some(queued) = self.mailbox.queue.recv() => self.handle(queued).await?,
                Ok(()) = self.mailbox.view.changed() => self.write_view().await?,
                Some(Some(tail)) = next_tail => self.write(&Reply::Tail(tail)).await?,
                else => return Ok(()),
            }
        }
    }

    /// Takes no more replies, and tells the engine of the answers that will never be written.
    pub fn abandon_unwritten(&mut self) {
        self.mailbox.queue.close();

        while let Ok(queued) = self.mailbox.queue.try_recv() {
            if let Queued::Reply(reply) = queued
                && let Some(pause) = reply.pause()
            {
                self.hub.input(caller::asker_gone(pause));
            }
        }
    }

    async fn handle(&mut self, queued: Queued) -> io::Result<()> {
        match queued {
            Queued::Reply(reply) => self.write_reply(reply).await?,
            Queued::FollowTail(followed) => self.tail = Some(TailFollower::new(followed)),
            Queued::StopFollowingTail => self.tail = None,
            Queued::Speak(version) => self.version = version,
        }

        Ok(())
    }

    /// Writes a reply. If it answers a pause, the engine hears how that went.
    async fn write_reply(&mut self, queued: QueuedReply) -> io::Result<()> {
        let written = self.write(queued.reply()).await;

        if let Some(pause) = queued.pause() {
            let delivery = match &written {
                Ok(()) => Delivery::Written,
                Err(error) => Delivery::Failed(format!("the write failed: {error}")),
            };

            self.hub.input(Input::Delivery(pause, delivery));
        }

        written
    }

    async fn write_view(&mut self) -> io::Result<()> {
        let line = self.mailbox.view.borrow_and_update().clone();

        self.stream.write_all(&line).await
    }

    async fn write(&mut self, reply: &Reply) -> io::Result<()> {
        if self.version == link::OLDEST_VERSION && reply.is_unknown_to_version_1() {
            return Ok(());
        }

        if self.version == link::OLDEST_VERSION
            && let Some(older) = reply.in_version_1()
        {
            return self.stream.write_all(&link::encode(&older)).await;
        }

        self.stream.write_all(&link::encode(reply)).await
    }
}
