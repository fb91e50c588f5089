//! The faults, and how each is brought about.

use std::fs;
use std::os::unix::net::UnixStream;

use rusqlite::Connection;

use crate::support::*;

/// The limit on open files under which a crowd of connections comes, and the size of that crowd.
const FEW_DESCRIPTORS: u64 = 64;

/// A fault. Those of one round are brought about in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    RealTimeSignal,
    FifoAsPrompt,
    HungMetric,
    /// A pause whose input is nested this deep.
    DeepPause(usize),
    BulkyStep,
    /// One of the store's files is removed. The supervisor lives until it has written that again.
    StoreFileRemoved(&'static str),
    StoreLocked,
    DiskFull,
    CrowdOfConnections,
    FileRemoved(&'static str),
}

/// What keeps a round's faults in force.
#[derive(Default)]
pub struct Strain {
    lock: Option<Connection>,
    crowd: Vec<UnixStream>,
    limits: Vec<FormerLimit>,
}

impl Fault {
    pub const ALL: &[Self] = &[
        Self::RealTimeSignal,
        Self::FifoAsPrompt,
        Self::HungMetric,
        Self::DeepPause(120),
        Self::DeepPause(125),
        Self::BulkyStep,
        Self::StoreFileRemoved("dogwatch.db"),
        Self::StoreFileRemoved("dogwatch.db-wal"),
        Self::StoreFileRemoved("dogwatch.db-shm"),
        Self::StoreLocked,
        Self::StoreLocked,
        Self::DiskFull,
        Self::DiskFull,
        Self::CrowdOfConnections,
        Self::FileRemoved("socket"),
        Self::FileRemoved("lock"),
        Self::FileRemoved("keeper.lock"),
        Self::FileRemoved("supervisor.log"),
    ];

    pub fn bring_about(self, home: &Home, supervisor: u64, strain: &mut Strain) {
        match self {
            Self::RealTimeSignal => start(home, "signalled"),
            Self::FifoAsPrompt => start(home, "fifo"),
            Self::HungMetric => {
                home.write("hang", "");
                start(home, "measured");
            }
            Self::DeepPause(depth) => emit_deep_pause(home, depth),
            Self::BulkyStep => emit_bulky_step(home),
            Self::StoreFileRemoved(name) => {
                remove(home, name);

                until("the store is back", || emit_heartbeat(home).code == 0);
            }
            Self::StoreLocked => strain.lock = Some(lock_store(home)),
            Self::DiskFull => strain
                .limits
                .push(set_limit(supervisor, Limit::FileSize, 1)),
            Self::CrowdOfConnections => {
                let former = set_limit(supervisor, Limit::OpenFiles, FEW_DESCRIPTORS);
                strain.limits.push(former);

                let connect = |_| UnixStream::connect(home.path("state/socket")).ok();
                strain.crowd = (0..FEW_DESCRIPTORS).filter_map(connect).collect();
            }
            Self::FileRemoved(name) => remove(home, name),
        }
    }
}

impl Strain {
    pub fn lift(self) {
        drop(self.lock);
        drop(self.crowd);

        for limit in self.limits {
            limit.restore();
        }
    }
}

/// Starts an agent. It may be at work still, from an earlier round.
fn start(home: &Home, agent: &str) {
    home.run(&format!("start {agent}"));
}

/// Removes a file of the state folder. It may be missing still, from an earlier round.
fn remove(home: &Home, name: &str) {
    let _ = fs::remove_file(home.path("state").join(name));
}

fn emit_heartbeat(home: &Home) -> Ran {
    home.emit("noise", r#"{"type":"heartbeat"}"#)
}

fn emit_deep_pause(home: &Home, depth: usize) {
    let input = "[".repeat(depth) + &"]".repeat(depth);
    let pause = format!(r#"{{"type":"pause","resume_token":"deep","input":{input}}}"#);

    home.emit("noise", pause);
}

fn emit_bulky_step(home: &Home) {
    let output = vec![json!({"a": 1}); 10_000];
    let step = json!({"type": "step", "tool": "bulk", "output": output});

    home.emit("noise", step.to_string());
}
