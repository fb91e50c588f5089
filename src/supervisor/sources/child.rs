//! A child's stdout, stderr and stdin, served at once. Its result, its exit and its end-of-file are three events.

use std::io::{self, PipeReader, PipeWriter};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe;
use tokio::sync::{mpsc, watch};
use tokio::task::yield_now;

use super::session::{Outgoing, Session};
use super::{Control, Start};
use crate::engine::{Captured, Exit, Input, Order, ProcessNews, Purpose, Source, Status};
use crate::model::*;
use crate::protocol::{self, Setup};
use crate::supervisor::hub::{Hub, Message};
use crate::supervisor::tails::Writer;
use crate::transport::{Flow, Framer, Pipe};
use crate::{probe, text};

/// Small, so that parsing one source's flood never keeps another's pause waiting long.
const FRAME_READ: usize = 4 << 10;
const BULK_READ: usize = 256 << 10;
const ALIVE_EVERY: Duration = Duration::from_millis(250);
/// Frames that a child has not read. One that asks and asks and never reads cannot fill our memory.
const MOST_UNREAD: usize = 4_096;
const EVIDENCE_LINES: usize = 3;
const EVIDENCE_BYTES: usize = 160;

pub struct Pipes {
    pub stdin: Option<PipeWriter>,
    pub stdout: PipeReader,
    pub stderr: PipeReader,
}

/// Counts a child's output against its limit, and tells the engine that it is alive.
struct Meter<'a> {
    hub: &'a Hub,
    id: ProcessId,
    limit: Option<u64>,
    total: AtomicU64,
}

impl Meter<'_> {
    fn count(&self, bytes: &[u8], told_at: &mut Option<Instant>) {
        let before = self.total.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        if self
            .limit
            .is_some_and(|limit| before <= limit && limit < before + bytes.len() as u64)
        {
            self.hub
                .input(Input::Process(self.id, ProcessNews::OverOutputLimit));
        }
        if told_at.is_none_or(|at| at.elapsed() >= ALIVE_EVERY) {
            *told_at = Some(Instant::now());
            self.hub.input(Input::Process(self.id, ProcessNews::Alive));
        }
    }

    async fn pump(&self, pipe: &mut Pipe, mut take: impl FnMut(&[u8])) {
        let mut told_at = None;
        let mut each = |bytes: &[u8]| {
            take(bytes);
            self.count(bytes, &mut told_at);
        };
        while pipe.read(BULK_READ, &mut each).await == Flow::Open {
            yield_now().await;
        }
    }
}

pub async fn child(start: Start, pipes: Pipes) {
    let (hub, id) = (start.hub.clone(), start.launch.id);
    let exit = serve(start, pipes).await.unwrap_or_else(|error| Exit {
        status: Status::Unstarted(error.to_string()),
        ..Exit::default()
    });
    hub.send(Message::Ended(id, exit));
}

async fn serve(mut start: Start, pipes: Pipes) -> io::Result<Exit> {
    let (hub, launch, gone) = (
        start.hub.clone(),
        start.launch.clone(),
        watch::Sender::new(false),
    );
    let settings = &launch.task.settings;
    let (mut stdout, mut stderr) = (
        Pipe::new(pipes.stdout, gone.subscribe())?,
        Pipe::new(pipes.stderr, gone.subscribe())?,
    );
    let stdin = pipes
        .stdin
        .map(|stdin| pipe::Sender::from_owned_fd(stdin.into()))
        .transpose()?;
    let [noise, errors] = [(); 2].map(|()| {
        start
            .tail
            .writer(&launch.label, launch.run, settings.max_tail)
    });
    let meter = Meter {
        hub: &hub,
        id: launch.id,
        limit: settings.output_limit(),
        total: 0.into(),
    };
    let (sends, unread) = mpsc::channel(MOST_UNREAD);
    let output = async {
        if launch.purpose == Purpose::Work && !protocol::spec(launch.task.protocol).is_plain_text()
        {
            return (
                converse(&mut start, &mut stdout, noise, sends, &meter, &gone).await,
                None,
            );
        }
        if let Some(input) = &launch.input {
            drop(sends.try_send(Outgoing {
                frames: vec![input.trim_end().into()],
                answers: Vec::new(),
            }))
        }
        drop(sends);
        let mut kept =
            matches!(launch.purpose, Purpose::Scan(_) | Purpose::Measure(_)).then(Vec::new);
        let keep = |bytes: &[u8]| match &mut kept {
            Some(kept) if kept.len() > settings.max_frame => {}
            Some(kept) => kept.extend_from_slice(bytes),
            None => noise.push(bytes),
        };
        (
            tokio::join!(
                meter.pump(&mut stdout, keep),
                wait_until_gone(&mut start.inbox, &gone)
            )
            .1,
            kept,
        )
    };
    let ((status, kept), (), ()) = tokio::join!(
        output,
        meter.pump(&mut stderr, |bytes| errors.push(bytes)),
        feed(stdin, unread, &gone, &hub)
    );
    if launch.purpose.is_left_running() {
        for pipe in [stdout, stderr] {
            drop(tokio::spawn(pipe.discard()));
        }
    }
    let masker = hub.secrets.masker();
    let lines = errors.last_lines(40, &masker);
    let evidence = lines[lines.len().saturating_sub(EVIDENCE_LINES)..]
        .iter()
        .map(|line| words::line(line, EVIDENCE_BYTES));
    Ok(Exit {
        status,
        stderr: evidence.collect::<Vec<_>>().join(" / "),
        captured: kept
            .map(|bytes| understand(&bytes, &launch.purpose, settings.max_frame, &masker))
            .unwrap_or_default(),
        misplaced: probe::misplaced(
            lines.iter().map(String::as_str),
            &settings.cwd,
            &start.config,
        ),
    })
}

async fn wait_until_gone(inbox: &mut super::Inbox, gone: &watch::Sender<bool>) -> Status {
    let status = loop {
        match inbox.recv().await {
            Some(Control::Gone(status)) => break status,
            Some(Control::Order(_)) => {}
            None => break Status::Lost,
        }
    };
    gone.send_replace(true);
    status
}

async fn converse(
    start: &mut Start,
    stdout: &mut Pipe,
    noise: Writer,
    sends: mpsc::Sender<Outgoing>,
    meter: &Meter<'_>,
    gone: &watch::Sender<bool>,
) -> Status {
    let (task, hub) = (&start.launch.task, &start.hub);
    let setup = Setup {
        cwd: task.settings.cwd.display().to_string(),
        ..Setup::default()
    };
    let mut session = Session::new(
        hub.clone(),
        Source::Process(start.launch.id),
        task.protocol,
        setup,
        task.settings.max_frame,
        noise,
    );
    let (mut framer, mut sends) = (Framer::new(task.settings.max_frame), Some(sends));
    session.conversation.start();
    if let Some(prompt) = &start.prompt {
        session.conversation.say(prompt);
    }
    let (mut status, mut is_open, mut told_at) = (None, true, None);
    while is_open || status.is_none() {
        if let Some(outgoing) = session.outgoing() {
            let refused = match &sends {
                Some(sends) => sends
                    .try_send(outgoing)
                    .err()
                    .map(|error| error.into_inner()),
                None => Some(outgoing),
            };
            if let Some(outgoing) = refused {
                outgoing.report(&Err("it no longer reads its stdin".into()), hub);
            }
        }
        session.flush(None).await;
        let take = |bytes: &[u8]| {
            framer.feed(bytes, &mut |frame| session.frame(frame));
            meter.count(bytes, &mut told_at);
        };
        tokio::select! {
            biased;
            control = start.inbox.recv(), if status.is_none() => match control {
                Some(Control::Order(Order::CloseInput)) => sends = None,
                Some(Control::Order(order)) => session.order(order),
                ended => {
                    status = Some(if let Some(Control::Gone(status)) = ended { status } else { Status::Lost });
                    gone.send_replace(true);
                }
            },
            has_more = stdout.read(FRAME_READ, take), if is_open => {
                is_open = has_more == Flow::Open;
                if !is_open {
                    framer.finish(&mut |frame| session.frame(frame));
                }
                session.flush(None).await;
                yield_now().await;
            }
        }
    }
    session.conversation.end();
    session.flush(None).await;
    if let Some(outgoing) = session.outgoing() {
        outgoing.report(&Err("its process ended".into()), hub);
    }
    session.abandon(&mut start.inbox, "its process ended");
    status.unwrap_or_default()
}

/// Writes to stdin, and closes it once nothing more can be queued.
async fn feed(
    mut stdin: Option<pipe::Sender>,
    mut unread: mpsc::Receiver<Outgoing>,
    gone: &watch::Sender<bool>,
    hub: &Hub,
) {
    let mut gone = gone.subscribe();
    while let Some(outgoing) = unread.recv().await {
        let Some(stdin) = &mut stdin else { continue };
        let lines: String = outgoing
            .frames
            .iter()
            .flat_map(|frame| [frame, "\n"])
            .collect();
        let written = tokio::select! {
            biased;
            written = stdin.write_all(lines.as_bytes()) => {
                written.map_err(|error| format!("the write to its stdin failed: {error}"))
            }
            _ = gone.wait_for(|gone| *gone) => Err("its process ended".into()),
        };
        outgoing.report(&written, hub);
    }
}

/// What a scanner or a metric's command printed.
fn understand(bytes: &[u8], purpose: &Purpose, limit: usize, masker: &text::Masker) -> Captured {
    let too_long = || {
        format!(
            "its output is longer than max_frame ({})",
            words::size(limit as u64)
        )
    };
    let output = if bytes.len() > limit {
        Err(Problem::new(too_long()))
    } else {
        text::decode(bytes)
    };
    let mask = |why: String| masker.mask(&why).into_owned();
    match purpose {
        Purpose::Scan(_) => Captured::Scan(
            output
                .and_then(|output| protocol::scan(&output))
                .map_err(|why| Problem::new(mask(why.to_string())))
                .map(|mut events| {
                    for event in &mut events {
                        event.mask_scanned(masker);
                    }
                    events
                }),
        ),
        _ => Captured::Number(output.and_then(|output| probe::metric_from_output(&mask(output)))),
    }
}
