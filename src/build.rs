//! Has the linker lay out a release build so that little of it need be in memory.
//!
//! Linux maps a program 64 KiB or more at a time. The code of a start is a small part of ours, but left to
//! the linker it lies all over, and so nearly the whole binary is mapped. assets/code-order.ld keeps that code
//! together. A function that it does not list, or lists by an old name, only stays where it was.

use std::process::Command;
use std::{env, fs, io};

const CODE_ORDER: &str = "assets/code-order.ld";

/// The first glibc that loads packed relocations, which are a thirtieth of the size.
const PACKS_RELOCATIONS_FROM: (u32, u32) = (2, 36);

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={CODE_ORDER}");

    if variable("PROFILE") != "release" || !is_usual_linux_build() {
        return Ok(());
    }

    // Cargo keeps what we print with the target folder, which may outlive this copy of the source.
    let script = format!("{}/code-order.ld", variable("OUT_DIR"));
    fs::copy(CODE_ORDER, &script)?;
    println!("cargo::rustc-link-arg-bins=-T{script}");

    if glibc_version() >= Some(PACKS_RELOCATIONS_FROM) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }

    Ok(())
}

/// Whether the binary is for this machine, and the toolchain's own linker makes it. Not every other reads scripts.
fn is_usual_linux_build() -> bool {
    let target = variable("TARGET");
    let has_own_linker = env::var_os("RUSTC_LINKER").is_some()
        || variable("CARGO_ENCODED_RUSTFLAGS").contains("link");

    target == variable("HOST") && target.ends_with("-linux-gnu") && !has_own_linker
}

fn glibc_version() -> Option<(u32, u32)> {
    let output = Command::new("getconf")
        .arg("GNU_LIBC_VERSION")
        .output()
        .ok()?;
    let text = String::from_utf8(output.stdout).ok()?;

    let mut numbers = text.trim().strip_prefix("glibc ")?.split('.');
    let major = numbers.next()?.parse().ok()?;
    let minor = numbers.next()?.parse().ok()?;

    Some((major, minor))
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
