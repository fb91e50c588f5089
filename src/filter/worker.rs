//! The process in which a filter runs. Its stdin is a socket, whose end is the end of the process.

use std::ffi::OsStr;
use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::thread;

use super::program::CompiledFilter;
use super::{bounds, wire};
use crate::os::Confinement;

/// The hidden subcommand that runs a worker.
pub const SUBCOMMAND: &str = "__filter";

/// Serves the translator that started this process, which speaks this `version` of their messages.
pub fn serve(version: &OsStr) -> io::Result<()> {
    if version != wire::VERSION {
        return Err(io::Error::other("another version of dogwatch started this"));
    }

    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let serving = thread::Builder::new()
        .stack_size(bounds::STACK_BYTES)
        .spawn(move || serve_requests(&socket))?;

    match serving.join() {
        Ok(Err(error)) if error.kind() != io::ErrorKind::UnexpectedEof => Err(error),
        Ok(_) | Err(_) => Ok(()),
    }
}

fn serve_requests(mut socket: &UnixStream) -> io::Result<()> {
    let mut confinement = Confinement::begin()?;
    let mut incoming = BufReader::new(socket);

    confinement.allow(bounds::TIME, bounds::memory(0));
    let code = wire::receive_text(&mut incoming)?;
    let filter = CompiledFilter::new(&code).map_err(io::Error::other)?;

    loop {
        confinement.allow(bounds::TIME, bounds::memory(0));
        let request = wire::receive_request(&mut incoming)?;

        for text in request.texts {
            let time = bounds::time(request.base_time, text.len());
            confinement.allow(time, bounds::memory(text.len()));

            wire::send_reply(&mut socket, &filter.run(&text))?;
        }
    }
}
