//! How long a connection may stay. While descriptors are short, none may keep one that `down` needs.

use std::time::Duration;

use super::door::Welcome;
use crate::api::Request;
use crate::model::Problem;
use crate::supervisor::descriptors;

/// How long a brief connection has to say anything. Every command speaks as soon as it is greeted.
const UNTIL_FIRST_REQUEST: Duration = Duration::from_millis(300);

/// How long it has for each reply, and then its next request.
const BETWEEN_REQUESTS: Duration = Duration::from_secs(10);

/// How long it has to read that it was turned away.
const AFTER_REFUSAL: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq)]
pub enum Stay {
    Unlimited,
    /// It is closed if it sends nothing for this long.
    Brief(Duration),
    TurnedAway,
}

impl Stay {
    pub fn new(welcome: Welcome) -> Self {
        match welcome {
            Welcome::Lasting => Self::Unlimited,
            Welcome::Brief => Self::Brief(UNTIL_FIRST_REQUEST),
        }
    }

    /// Returns how long to wait for the next request.
    pub fn patience(self) -> Duration {
        match self {
            Self::Unlimited => Duration::MAX,
            Self::Brief(patience) => patience,
            Self::TurnedAway => AFTER_REFUSAL,
        }
    }

    /// Takes in a request, and refuses one that a brief connection may not make.
    pub fn admit(&mut self, request: &Request) -> Result<(), Problem> {
        match self {
            Self::Unlimited => return Ok(()),
            Self::TurnedAway => return Err(descriptors::shortage()),
            Self::Brief(_) => {}
        }

        if is_lasting(request) {
            *self = Self::TurnedAway;
            return Err(descriptors::shortage());
        }

        if *request == Request::Down {
            *self = Self::Unlimited;
        } else {
            *self = Self::Brief(BETWEEN_REQUESTS);
        }

        Ok(())
    }
}

/// Returns whether a request's caller would stay for as long as a person or an agent takes.
fn is_lasting(request: &Request) -> bool {
    if let Request::Run(run) = request {
        return run.wait;
    }

    matches!(
        request,
        Request::FollowView(_) | Request::FollowTail(_) | Request::Ask(_) | Request::Exec(_)
    )
}
