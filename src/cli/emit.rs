//! `emit`: to the supervisor while there is one, and to the spool while there is none.

use std::collections::VecDeque;
use std::io::{self, Read};

use super::{Failure, Outcome, Places, output, source};
use crate::api::{Emission, Reply, Request, UnsentLine};
use crate::link::Client;
use crate::model::{limits, words};
use crate::text::Masker;
use crate::transport::{Frame, Framer};
use crate::{os, supervisor};

/// Small, so that a storm of events never keeps a pause waiting long.
const READ_BYTES: usize = 48 << 10;
const IN_FLIGHT: usize = 8;
const SKIPS_SHOWN: usize = 10;

struct Emitter<'a> {
    places: &'a Places,
    client: Option<Client>,
    unacknowledged: VecDeque<Request>,
    /// Made when the spool is first used.
    masker: Option<Masker>,
    skipped: usize,
}

pub fn emit(places: &Places, agent: String, json: Option<String>) -> Outcome {
    let mut emitter = Emitter {
        places,
        client: None,
        unacknowledged: VecDeque::new(),
        masker: None,
        skipped: 0,
    };
    let fresh = || Emission {
        id: os::nonce(),
        agent: agent.as_str().into(),
        ..Emission::default()
    };
    if let Some(line) = json.filter(|json| json != "-") {
        emitter.send(Emission {
            lines: vec![line],
            ..fresh()
        })?;
        return emitter.finish();
    }
    let (mut framer, mut block) = (Framer::new(limits::DEFAULT_MAX_FRAME), vec![0; READ_BYTES]);
    loop {
        let (count, mut emission) = (io::stdin().read(&mut block)?, fresh());
        let mut each = |frame: Frame<'_>| add(&mut emission, frame);
        if count == 0 {
            framer.finish(&mut each)
        } else {
            framer.feed(&block[..count], &mut each)
        }
        if !emission.lines.is_empty() || !emission.skipped.is_empty() {
            emitter.send(emission)?;
        }
        if count == 0 {
            return emitter.finish();
        }
    }
}

fn add(emission: &mut Emission, frame: Frame<'_>) {
    let (why, start) = match frame {
        Frame::Whole(line) => match std::str::from_utf8(line) {
            Ok(line) => return emission.lines.push(line.into()),
            Err(_) => ("not UTF-8".into(), line),
        },
        Frame::Oversized(start) => (
            format!(
                "longer than {}",
                words::size(limits::DEFAULT_MAX_FRAME as u64)
            ),
            start,
        ),
    };
    emission.skipped.push(UnsentLine {
        why,
        start: words::clip(&String::from_utf8_lossy(start), 4_096),
    });
}

impl Emitter<'_> {
    fn connect(&mut self) -> Outcome {
        if self.client.is_none() {
            self.client = source::connect(self.places)?;
            if let Some(client) = &mut self.client {
                let _ = client.send(&Request::Learn(self.places.env.clone()));
                // A supervisor that has just started may have missed what we spooled.
                if self.masker.is_some() && client.call(&Request::Unspool).is_err() {
                    self.client = None;
                }
            }
        }
        Ok(())
    }

    fn send(&mut self, emission: Emission) -> Outcome {
        self.connect()?;
        let request = Request::Emit(emission);
        self.client.take_if(|client| client.send(&request).is_err());
        self.unacknowledged.push_back(request);
        self.settle(IN_FLIGHT)
    }

    /// Waits until at most `in_flight` are unacknowledged. Whatever no supervisor has vouched for is spooled.
    fn settle(&mut self, in_flight: usize) -> Outcome {
        while self.unacknowledged.len() > if self.client.is_some() { in_flight } else { 0 } {
            let skipped = match (
                self.client.as_mut().map(Client::receive),
                self.unacknowledged.pop_front(),
            ) {
                (Some(Ok(Reply::Emitted { skipped })), _) => skipped,
                (Some(Ok(reply)), _) => return Err(reply.into()),
                (_, Some(Request::Emit(emission))) => self.spool(emission)?,
                _ => Vec::new(),
            };
            for why in skipped
                .iter()
                .take(SKIPS_SHOWN.saturating_sub(self.skipped))
            {
                output::warn(&format!("skipped: {why}"));
            }
            self.skipped += skipped.len();
        }
        Ok(())
    }

    fn spool(&mut self, emission: Emission) -> Outcome<Vec<String>> {
        self.client = None;
        let masker = self.masker.get_or_insert_with(|| {
            output::warn("no supervisor is running; spooled for its next start");
            supervisor::masker_for(&self.places.config_or_default(), &self.places.env)
        });
        let failed = |error: io::Error| {
            Failure::No(format!(
                "cannot spool in {}: {error}",
                self.places.state.display()
            ))
        };
        supervisor::spool(&self.places.state, emission, masker).map_err(failed)
    }

    fn finish(mut self) -> Outcome {
        self.settle(0)?;
        self.connect()?;
        match self.skipped {
            0 => Ok(()),
            skipped => Err(Failure::No(format!(
                "{} skipped; any others were recorded",
                words::count(skipped, "line")
            ))),
        }
    }
}
