//! `emit`: to the supervisor while there is one, and to the spool while there is none.

use std::collections::VecDeque;
use std::io::{self, Read};

use crate::api::{Emission, Reply, Request, UnsentLine};
use crate::cli::args::{EmitArgs, STDIN};
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::places::Places;
use crate::cli::{connection, output};
use crate::link::Client;
use crate::model::{AgentName, limits, words};
use crate::text::Masker;
use crate::transport::{ArrayFraming, Frame, Framer};
use crate::{os, supervisor};

/// How much of stdin goes in one emission. It is small, so that a storm of events never keeps a
/// pause waiting long.
const READ_BYTES: usize = 48 << 10;

/// How many emissions may await their reply, so that reading overlaps with storing.
const IN_FLIGHT: usize = 8;

/// How many skipped lines are explained. The rest are only counted.
const SKIPS_SHOWN: usize = 10;

/// How much of a skipped line is passed on: enough that a secret at its start is masked whole.
const SKIPPED_START: usize = 4_096;

/// Records one event, or each line of stdin. It says no if any line was skipped.
pub fn emit(places: &Places, args: EmitArgs) -> CommandResult {
    let agent = AgentName::from(args.agent);
    let mut emitter = Emitter::new(places);

    match args.json {
        Some(array) if array.trim_start().starts_with('[') => {
            emit_all(array.as_bytes(), &mut emitter, &agent)?;
        }
        Some(line) if line != STDIN => {
            let mut emission = new_emission(&agent);
            emission.lines.push(line);

            emitter.send(emission)?;
        }
        _ => emit_all(io::stdin(), &mut emitter, &agent)?,
    }

    emitter.finish()
}

/// Sends the lines of each read as one emission, until the input ends.
fn emit_all(mut input: impl Read, emitter: &mut Emitter<'_>, agent: &AgentName) -> CommandResult {
    let mut framer = Framer::for_whole_log(limits::DEFAULT_MAX_FRAME, ArrayFraming::EachItem);
    let mut block = vec![0; READ_BYTES];

    loop {
        let count = input.read(&mut block)?;
        let has_ended = count == 0;

        let mut emission = new_emission(agent);
        let mut add = |frame: Frame<'_>| add_frame(&mut emission, frame);
        if has_ended {
            framer.finish(&mut add);
        } else {
            framer.feed(&block[..count], &mut add);
        }

        if !emission.lines.is_empty() || !emission.skipped.is_empty() {
            emitter.send(emission)?;
        }

        if has_ended {
            return Ok(());
        }
    }
}

fn new_emission(agent: &AgentName) -> Emission {
    Emission {
        id: os::nonce(),
        agent: agent.clone(),
        lines: Vec::new(),
        skipped: Vec::new(),
    }
}

fn add_frame(emission: &mut Emission, frame: Frame<'_>) {
    match frame {
        Frame::Whole(bytes) => match std::str::from_utf8(bytes) {
            Ok(line) => emission.lines.push(line.to_owned()),
            Err(_) => emission.skipped.push(unsent("not UTF-8".into(), bytes)),
        },
        Frame::Oversized(start) => {
            let limit = words::size(limits::DEFAULT_MAX_FRAME as u64);
            let why = format!("longer than {limit}");

            emission.skipped.push(unsent(why, start));
        }
    }
}

fn unsent(why: String, line: &[u8]) -> UnsentLine {
    UnsentLine {
        why,
        start: words::clip(&String::from_utf8_lossy(line), SKIPPED_START),
    }
}

/// Sees that every emission is either acknowledged by a supervisor or spooled.
struct Emitter<'a> {
    places: &'a Places,
    client: Option<Client>,
    /// `Emit` requests, oldest first. They are kept as they were sent, which saves copying each line.
    unacknowledged: VecDeque<Request>,
    /// It is made when the spool is first used.
    spool_masker: Option<Masker>,
    skipped_lines: usize,
}

impl<'a> Emitter<'a> {
    fn new(places: &'a Places) -> Self {
        Self {
            places,
            client: None,
            unacknowledged: VecDeque::new(),
            spool_masker: None,
            skipped_lines: 0,
        }
    }

    fn send(&mut self, emission: Emission) -> CommandResult {
        self.connect()?;

        let request = Request::Emit(emission);
        if let Some(client) = &mut self.client
            && client.send(&request).is_err()
        {
            self.client = None;
        }
        self.unacknowledged.push_back(request);

        self.confirm_all_but(IN_FLIGHT)
    }

    /// Confirms every emission, and says no if any line was skipped.
    fn finish(mut self) -> CommandResult {
        self.confirm_all_but(0)?;

        // A supervisor may have started since the last line was spooled.
        self.connect()?;

        if self.skipped_lines == 0 {
            return Ok(());
        }

        let lines = words::count(self.skipped_lines, "line");
        Err(CommandError::no(format!(
            "{lines} skipped, in whole or in part; all else was recorded"
        )))
    }

    /// Connects, if there is a supervisor and no connection.
    fn connect(&mut self) -> CommandResult {
        if self.client.is_some() {
            return Ok(());
        }

        let Some(mut client) = connection::connect_for_agent(self.places)? else {
            return Ok(());
        };

        // A connection that has broken shows at the next request.
        let _ = client.send(&Request::Learn(self.places.env.clone()));

        // A supervisor that has just started may have missed what we spooled.
        let has_spooled = self.spool_masker.is_some();
        if has_spooled && client.call(&Request::Unspool).is_err() {
            return Ok(());
        }

        self.client = Some(client);

        Ok(())
    }

    /// Confirms the oldest emissions until at most `in_flight` are left, or with no supervisor none.
    fn confirm_all_but(&mut self, in_flight: usize) -> CommandResult {
        while (self.client.is_none() || self.unacknowledged.len() > in_flight)
            && let Some(Request::Emit(oldest)) = self.unacknowledged.pop_front()
        {
            let skipped = self.confirm(oldest)?;
            self.report_skipped(&skipped);
        }

        Ok(())
    }

    /// Waits for an emission's reply, and spools it if none comes. Returns why lines were skipped.
    fn confirm(&mut self, emission: Emission) -> CommandResult<Vec<String>> {
        let Some(Ok(reply)) = self.client.as_mut().map(Client::receive) else {
            self.client = None;

            return self.spool(emission);
        };

        let Reply::Emitted { skipped } = reply else {
            return Err(CommandError::from_reply(reply));
        };

        Ok(skipped)
    }

    /// Keeps an emission for the next supervisor. Returns why lines were skipped.
    fn spool(&mut self, emission: Emission) -> CommandResult<Vec<String>> {
        let places = self.places;
        let is_first = self.spool_masker.is_none();
        let masker = self.spool_masker.get_or_insert_with(|| {
            supervisor::masker_for(&places.config_or_default(), &places.env)
        });

        let skipped = supervisor::spool(&places.state, emission, masker).map_err(|error| {
            let state = places.state.display();

            CommandError::no(format!("cannot spool in {state}: {error}"))
        })?;

        if is_first {
            output::warn("no supervisor is running; spooled for its next start");
        }

        Ok(skipped)
    }

    fn report_skipped(&mut self, reasons: &[String]) {
        for why in reasons {
            if self.skipped_lines < SKIPS_SHOWN {
                output::warn(format!("skipped: {why}"));
            }

            self.skipped_lines += 1;
        }
    }
}
