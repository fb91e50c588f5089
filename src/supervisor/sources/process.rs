//! A child's stdout, stderr and stdin, served at once. Its result, its exit and its end-of-file are
//! three events.

use std::io::{self, PipeReader, PipeWriter};
use std::time::Duration;

use tokio::net::unix::pipe;
use tokio::sync::watch;
use tokio::task::{spawn_blocking, yield_now};
use tokio::time::timeout;

use super::capture::Capture;
use super::check_output;
use super::control::{Control, Inbox};
use super::launched::Launched;
use super::meter::{Meter, StreamMeter};
use super::outgoing::Outgoing;
use super::printout::PrintoutRecorder;
use super::source_link::{PROSE_LINES, SourceLink};
use super::stdin::{self, PROCESS_ENDED, StdinQueue};
use crate::engine::{Captured, Exit, Order, Purpose, Status};
use crate::model::Misplaced;
use crate::probe;
use crate::protocol::{self, Setup};
use crate::supervisor::tails::TailWriter;
use crate::text;
use crate::transport::{Flow, Framer, Pipe};

/// One read of output that is parsed. It is small, so that one source's flood never keeps another's
/// pause waiting long.
const FRAME_READ_BYTES: usize = 4 << 10;

/// How long a run's end waits for the search of other folders.
const SEARCH_PATIENCE: Duration = Duration::from_secs(3);

/// One read of output that is only copied.
const BULK_READ_BYTES: usize = 256 << 10;

/// The last lines of stderr that are searched for a path in the wrong folder: a traceback's worth.
pub const SEARCHED_LINES: usize = 40;

/// The last lines of a plain agent's stdout that stand for its last message.
const CLOSING_LINES: usize = 30;

/// Our ends of a child's pipes.
pub struct Pipes {
    pub stdin: Option<PipeWriter>,
    pub stdout: PipeReader,
    pub stderr: PipeReader,
}

/// Serves a process until its tree has gone and its output has been read, and reports its end.
pub async fn serve_process(launched: Launched, inbox: Inbox, pipes: Pipes) {
    let served = serve_pipes(&launched, inbox, pipes).await;
    let exit = served.unwrap_or_else(|error| Exit {
        status: Status::Unstarted(error.to_string()),
        ..Exit::default()
    });

    launched.report_end(exit);
}

async fn serve_pipes(launched: &Launched, inbox: Inbox, pipes: Pipes) -> io::Result<Exit> {
    let is_gone = watch::Sender::new(false);
    let mut stdout = Pipe::new(pipes.stdout, is_gone.subscribe())?;
    let mut stderr = Pipe::new(pipes.stderr, is_gone.subscribe())?;
    let stdin_pipe = match pipes.stdin {
        Some(writer) => Some(pipe::Sender::from_owned_fd(writer.into())?),
        None => None,
    };
    let (stdin_queue, stdin_writer) = stdin::open(stdin_pipe, is_gone.subscribe());

    let noise = launched.tail_writer();
    let errors = launched.tail_writer();
    let printout = PrintoutRecorder::new(launched);
    let meter = Meter::new(&launched.launch, &launched.hub);

    let reader = StdoutReader {
        launched,
        inbox,
        stdout: &mut stdout,
        stdin: stdin_queue,
        meter: meter.stream(),
        is_gone: &is_gone,
        printout: &printout,
    };
    let (mut exit, (), ()) = tokio::join!(
        reader.run(noise),
        copy_to_end(&mut stderr, meter.stream(), |bytes| {
            errors.push(bytes);
            printout.push_stderr(bytes);
        }),
        stdin_writer.run(&launched.hub),
    );

    if launched.launch.purpose.is_left_running() {
        tokio::spawn(stdout.discard());
        tokio::spawn(stderr.discard());
    }

    printout.deliver(launched).await;
    add_evidence(&mut exit, &errors, launched).await;
    check_output::add_stderr(&mut exit, &errors, launched);

    Ok(exit)
}

/// Reads stdout and takes the main thread's controls, until both have ended.
struct StdoutReader<'a> {
    launched: &'a Launched,
    inbox: Inbox,
    stdout: &'a mut Pipe,
    stdin: StdinQueue,
    meter: StreamMeter<'a>,
    printout: &'a PrintoutRecorder,
    /// Tells all three pipes that the child's tree has ended.
    is_gone: &'a watch::Sender<bool>,
}

impl StdoutReader<'_> {
    /// Returns how the child ended. Output that is not for the engine goes to `noise`.
    async fn run(self, noise: TailWriter) -> Exit {
        let launch = &self.launched.launch;
        let is_plain_text = protocol::spec(launch.task.protocol).is_plain_text();

        if launch.purpose == Purpose::Work && !is_plain_text {
            self.converse(noise).await
        } else {
            self.read_plain(noise).await
        }
    }

    /// Serves a child that speaks no protocol. It gets its input, if it has any, and no more.
    async fn read_plain(mut self, noise: TailWriter) -> Exit {
        let Launched { launch, hub, .. } = self.launched;

        if let Some(input) = &launch.input {
            let outgoing = Outgoing {
                frames: vec![input.trim_end().into()],
                ..Outgoing::default()
            };
            self.stdin.push(outgoing, hub);
        }
        self.stdin.close();

        let mut capture = Capture::for_launch(launch);
        let keep = |bytes: &[u8]| match &mut capture {
            Some(capture) => capture.push(bytes),
            None => {
                noise.push(bytes);
                self.printout.push_stdout(bytes);
            }
        };
        let wait_for_end = async {
            let status = self.inbox.wait_for_end().await;
            self.is_gone.send_replace(true);
            status
        };
        let ((), status) = tokio::join!(copy_to_end(self.stdout, self.meter, keep), wait_for_end);

        let mut filter_failure = None;
        if let (Some(capture), Some(filter)) = (&mut capture, &launch.task.filter)
            && status.is_success()
            && let Err(failure) = capture.translate(filter, self.inbox.hurry()).await
        {
            filter_failure = Some(failure.describe(&hub.secrets().masker()));
        }

        let captured = match capture {
            Some(capture) => capture.parse(&hub.secrets().masker()),
            None if check_output::is_kept(launch) => {
                Captured::Printed(check_output::end_of(&noise, self.launched))
            }
            None if launch.purpose == Purpose::Work => {
                Captured::Printed(noise.last_text(CLOSING_LINES, &hub.secrets().masker()))
            }
            None => Captured::Nothing,
        };

        let prose = if launch.purpose == Purpose::Work {
            noise.last_text(PROSE_LINES, &hub.secrets().masker())
        } else {
            String::new()
        };

        Exit {
            status,
            captured,
            filter_failure,
            prose,
            ..Exit::default()
        }
    }

    /// Serves an agent that speaks a protocol.
    async fn converse(mut self, noise: TailWriter) -> Exit {
        let Launched { launch, hub, .. } = self.launched;
        let linger = if launch.is_conversation {
            None
        } else {
            launch.task.settings.linger.to_std().ok()
        };
        let setup = Setup {
            linger,
            cwd: launch.task.settings.cwd.display().to_string(),
            args: launch.task.stock_arguments().to_vec(),
            session: launch.session.clone(),
            ..Setup::default()
        };

        let mut link = self.launched.link(setup, noise, &self.inbox);
        link.start();
        if let Some(prompt) = &self.launched.prompt {
            link.say(prompt);
        }

        let status = self.exchange_frames(&mut link).await;

        link.end_stream();
        link.fail_if_result_was_lost();
        link.flush(None).await;
        if let Some(outgoing) = link.take_outgoing() {
            outgoing.report_failed(PROCESS_ENDED, hub);
        }

        // An agent program answers in frames, and what else it prints is not the agent's.
        let prose = if protocol::spec(launch.task.protocol).owes_result {
            String::new()
        } else {
            link.last_prose()
        };
        link.abandon(self.inbox, PROCESS_ENDED);

        Exit {
            status,
            prose,
            ..Exit::default()
        }
    }

    /// Passes frames both ways, until stdout has ended and so has the child, in either order.
    async fn exchange_frames(&mut self, link: &mut SourceLink) -> Status {
        let mut framer = Framer::new(self.launched.launch.task.settings.max_frame);
        let mut status = None;
        let mut is_open = true;

        loop {
            if !is_open
                && !link.is_translating()
                && let Some(status) = status
            {
                return status;
            }

            if let Some(outgoing) = link.take_outgoing() {
                self.stdin.push(outgoing, &self.launched.hub);
            }
            link.flush(None).await;

            if link.is_translating() {
                tokio::select! {
                    biased;
                    control = self.inbox.next(), if status.is_none() => status = self.obey(control, link),
                    () = link.hear_translated() => {}
                }
                continue;
            }

            let lull = link.lull();
            let telling = link.next_telling();
            let take = |bytes: &[u8]| {
                framer.feed(bytes, &mut |frame| link.receive(frame));
                self.meter.count(bytes);
            };

            tokio::select! {
                biased;
                control = self.inbox.next(), if status.is_none() => status = self.obey(control, link),
                flow = self.stdout.read(FRAME_READ_BYTES, take), if is_open => {
                    if flow == Flow::Ended {
                        is_open = false;
                        self.meter.close();
                        framer.finish(&mut |frame| link.receive(frame));
                    }

                    link.flush(None).await;
                    yield_now().await;
                }
                () = lull.passed() => link.end_lull(),
                () = telling.reached() => {}
            }
        }
    }

    /// Returns how the child ended, if the control tells of that.
    fn obey(&mut self, control: Control, link: &mut SourceLink) -> Option<Status> {
        match control {
            Control::Order(Order::CloseInput) => self.stdin.close(),
            Control::Order(order) => link.obey(order),
            Control::End(status) => {
                self.is_gone.send_replace(true);
                link.record_exit();

                return Some(status);
            }
        }

        None
    }
}

/// Gives everything that comes out of a pipe to `keep`.
async fn copy_to_end(pipe: &mut Pipe, mut meter: StreamMeter<'_>, mut keep: impl FnMut(&[u8])) {
    let mut take = |bytes: &[u8]| {
        keep(bytes);
        meter.count(bytes);
    };

    while pipe.read(BULK_READ_BYTES, &mut take).await == Flow::Open {
        yield_now().await;
    }

    meter.close();
}

/// Looks for a path that `stderr` misses in other folders. They may be on a disk that hangs.
async fn find_misplaced(
    stderr: Vec<String>,
    status: &Status,
    launched: &Launched,
) -> Option<Misplaced> {
    let cwd = launched.launch.task.settings.cwd.clone();
    let config = launched.config.clone();
    let has_failed = !status.is_success();

    let search = spawn_blocking(move || {
        let lines = || stderr.iter().map(String::as_str);

        match probe::misplaced(lines(), &cwd, &config) {
            None if has_failed => probe::misplaced_nearby(lines(), &cwd),
            found => found,
        }
    });

    timeout(SEARCH_PATIENCE, search).await.ok()?.ok()?
}

/// Adds to an exit what the end of its output says of it.
async fn add_evidence(exit: &mut Exit, errors: &TailWriter, launched: &Launched) {
    let lines = errors.last_plain_lines(SEARCHED_LINES, &launched.hub.secrets().masker());

    exit.stderr = text::last_error(&lines);

    let cwd = &launched.launch.task.settings.cwd;

    if probe::may_blame_folder(lines.iter().map(String::as_str)) {
        exit.folder = Some(cwd.display().to_string());
        exit.misplaced = find_misplaced(lines.clone(), &exit.status, launched).await;
    }

    if launched.launch.purpose == Purpose::Work && !exit.status.is_success() {
        let on_stdout = || match &exit.captured {
            Captured::Printed(stdout) => protocol::printed_error(stdout),
            Captured::Nothing | Captured::Scan(_) | Captured::Number(_) => None,
        };
        let error = protocol::printed_error(&lines.join("\n")).or_else(on_stdout);

        exit.printed_error = error.map(Box::new);
    }
}
