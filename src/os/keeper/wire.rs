//! How an order crosses the socket: a length, with any descriptors attached, and then JSON.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::sys::socket::{
    CmsgIterator, ControlMessage, ControlMessageOwned, MsgFlags, recvmsg, sendmsg,
};

use super::messages::KeeperOrder;

/// Room for a run's three standard descriptors and those to hold, with some to spare.
const MOST_DESCRIPTORS: usize = 8;

/// An order, and the descriptors that came with it.
pub struct ReceivedOrder {
    pub order: KeeperOrder,
    pub descriptors: Vec<OwnedFd>,
}

/// Sends an order, with copies of these descriptors.
pub fn send(
    mut socket: &UnixStream,
    order: &KeeperOrder,
    descriptors: &[BorrowedFd<'_>],
) -> io::Result<()> {
    let body = serde_json::to_vec(order)?;
    let length = body.len().to_ne_bytes();

    let raw_descriptors: Vec<RawFd> = descriptors.iter().map(AsRawFd::as_raw_fd).collect();
    let mut attachments = Vec::new();
    if !raw_descriptors.is_empty() {
        attachments.push(ControlMessage::ScmRights(&raw_descriptors));
    }

    sendmsg::<()>(
        socket.as_raw_fd(),
        &[IoSlice::new(&length)],
        &attachments,
        MsgFlags::empty(),
        None,
    )?;

    socket.write_all(&body)
}

/// Waits for the next order. It fails when the sender has gone.
pub fn receive(mut socket: &UnixStream) -> io::Result<ReceivedOrder> {
    let mut length = [0; size_of::<usize>()];
    let mut buffers = [IoSliceMut::new(&mut length)];
    let mut attachment_space = nix::cmsg_space!([RawFd; MOST_DESCRIPTORS]);

    let message = recvmsg::<()>(
        socket.as_raw_fd(),
        &mut buffers,
        Some(&mut attachment_space),
        MsgFlags::empty(),
    )?;
    let descriptors = take_descriptors(message.cmsgs()?)?;

    // The length may have come in pieces.
    let received = message.bytes;
    socket.read_exact(&mut length[received..])?;

    let mut body = vec![0; usize::from_ne_bytes(length)];
    socket.read_exact(&mut body)?;

    Ok(ReceivedOrder {
        order: serde_json::from_slice(&body)?,
        descriptors,
    })
}

/// Takes charge of the descriptors of a message just received, and keeps other runs from inheriting them.
fn take_descriptors(attachments: CmsgIterator<'_>) -> io::Result<Vec<OwnedFd>> {
    let mut descriptors = Vec::new();

    for attachment in attachments {
        let ControlMessageOwned::ScmRights(raw_descriptors) = attachment else {
            continue;
        };

        for raw in raw_descriptors {
            // SAFETY: the kernel has just opened this descriptor for us, and nothing else knows of it.
            descriptors.push(unsafe { OwnedFd::from_raw_fd(raw) });
        }
    }

    for descriptor in &descriptors {
        fcntl(descriptor, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC))?;
    }

    Ok(descriptors)
}
