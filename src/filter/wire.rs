//! What a translator and its worker say to each other.
//!
//! Each message is made of parts: a length, and that many bytes. The translator sends the filter,
//! and then one request after another. The worker reads the whole of a request before it replies
//! for each text, so neither ever waits to write while the other does.

use std::io::{self, Read, Write};
use std::time::Duration;

use super::failure::FilterFailure;

/// Given to the worker as an argument, since the program may have been replaced by another version.
pub const VERSION: &str = "1";

/// The first byte of a reply.
const OUTPUT: u8 = b'+';
const FAILURE: u8 = b'-';

/// What a filter gave for one text, as JSON Lines.
pub type Translated = Result<Vec<u8>, FilterFailure>;

/// Texts to translate, as the worker has read them.
pub struct FilterRequest {
    /// The processor time for each, if it is short.
    pub base_time: Duration,
    pub texts: Vec<String>,
}

pub fn send_filter(socket: &mut impl Write, filter: &str) -> io::Result<()> {
    let mut message = Vec::new();
    push_part(&mut message, filter.as_bytes());

    socket.write_all(&message)
}

pub fn receive_text(socket: &mut impl Read) -> io::Result<String> {
    String::from_utf8(read_part(socket)?).map_err(io::Error::other)
}

pub fn send_request(
    socket: &mut impl Write,
    base_time: Duration,
    texts: &[&str],
) -> io::Result<()> {
    let mut message = Vec::new();
    push_number(&mut message, base_time.as_millis() as u64);
    push_number(&mut message, texts.len() as u64);

    for text in texts {
        push_part(&mut message, text.as_bytes());
    }

    socket.write_all(&message)
}

pub fn receive_request(socket: &mut impl Read) -> io::Result<FilterRequest> {
    let base_time = Duration::from_millis(read_number(socket)?);

    let mut texts = Vec::new();
    for _ in 0..read_number(socket)? {
        texts.push(receive_text(socket)?);
    }

    Ok(FilterRequest { base_time, texts })
}

pub fn send_reply(socket: &mut impl Write, translated: &Translated) -> io::Result<()> {
    let mut message = Vec::new();

    match translated {
        Ok(output) => {
            message.push(OUTPUT);
            push_part(&mut message, output);
        }
        Err(failure) => {
            message.push(FAILURE);
            push_part(&mut message, &serde_json::to_vec(failure)?);
        }
    }

    socket.write_all(&message)
}

pub fn receive_reply(socket: &mut impl Read) -> io::Result<Translated> {
    let mut kind = [0];
    socket.read_exact(&mut kind)?;
    let part = read_part(socket)?;

    if kind == [OUTPUT] {
        Ok(Ok(part))
    } else {
        Ok(Err(serde_json::from_slice(&part)?))
    }
}

fn push_number(message: &mut Vec<u8>, number: u64) {
    message.extend(number.to_le_bytes());
}

fn push_part(message: &mut Vec<u8>, part: &[u8]) {
    push_number(message, part.len() as u64);
    message.extend_from_slice(part);
}

fn read_number(socket: &mut impl Read) -> io::Result<u64> {
    let mut bytes = [0; size_of::<u64>()];
    socket.read_exact(&mut bytes)?;

    Ok(u64::from_le_bytes(bytes))
}

fn read_part(socket: &mut impl Read) -> io::Result<Vec<u8>> {
    let length = read_number(socket)?;

    let mut part = Vec::new();
    socket.take(length).read_to_end(&mut part)?;

    if (part.len() as u64) < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }

    Ok(part)
}
