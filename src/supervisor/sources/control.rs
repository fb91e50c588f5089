//! How the main thread steers a source.

use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::engine::{Order, Status};
use crate::model::PauseId;

pub enum Control {
    Order(Order),
    /// The process and its tree have ended, or the request or subscription is to end.
    End(Status),
}

/// The source has ended, and can be told nothing more.
pub struct SourceGone;

/// The main thread's end. Dropping it ends the source.
pub struct Controls {
    sender: mpsc::UnboundedSender<Control>,
    hurry: Hurry,
}

/// The source's end.
pub struct Inbox {
    receiver: mpsc::UnboundedReceiver<Control>,
    hurry: Hurry,
}

/// Word that a source's child is to end. It comes even if the child has ended already.
#[derive(Clone, Default)]
pub struct Hurry {
    token: CancellationToken,
}

impl Hurry {
    pub async fn comes(&self) {
        self.token.cancelled().await;
    }
}

pub fn control_channel() -> (Controls, Inbox) {
    let (sender, receiver) = mpsc::unbounded_channel();
    let hurry = Hurry::default();
    let controls = Controls {
        sender,
        hurry: hurry.clone(),
    };

    (controls, Inbox { receiver, hurry })
}

impl Controls {
    pub fn order(&self, order: Order) -> Result<(), SourceGone> {
        self.sender
            .send(Control::Order(order))
            .map_err(|_| SourceGone)
    }

    /// Tells the source not to wait long for its filter.
    pub fn hurry(&self) {
        self.hurry.token.cancel();
    }

    /// Tells the source to end with this status, unless it has ended already.
    pub fn end(&self, status: Status) {
        let _ = self.sender.send(Control::End(status));
    }
}

impl Inbox {
    pub fn hurry(&self) -> Hurry {
        self.hurry.clone()
    }

    /// Waits for the next control. Cancelling this loses nothing.
    pub async fn next(&mut self) -> Control {
        let control = self.receiver.recv().await;

        control.unwrap_or(Control::End(Status::Lost))
    }

    /// Waits for the end, and drops any order that comes before it.
    pub async fn wait_for_end(&mut self) -> Status {
        loop {
            if let Control::End(status) = self.next().await {
                return status;
            }
        }
    }

    /// Takes no more controls, and returns the pauses whose answers were still waiting here.
    pub fn close(mut self) -> Vec<PauseId> {
        self.receiver.close();

        let mut unanswered = Vec::new();
        while let Ok(control) = self.receiver.try_recv() {
            if let Control::Order(Order::Answer { pause, .. }) = control {
                unanswered.push(pause);
            }
        }

        unanswered
    }
}
