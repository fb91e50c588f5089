//! A throw-away home for dogwatch, and ways to wait on what it shows.

mod terminal;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub use nix::sys::signal::Signal;
pub use serde_json::{Value, json};
pub use terminal::Terminal;

pub const BINARY: &str = env!("CARGO_BIN_EXE_dogwatch");
const PATIENCE: Duration = Duration::from_secs(60);

/// Polls until `probe` gives something. Its error is what is shown if it never does.
#[track_caller]
pub fn eventually<T>(mut probe: impl FnMut() -> Result<T, String>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match probe() {
            Ok(found) => return found,
            Err(state) => assert!(Instant::now() < deadline, "waited in vain:\n{state}"),
        }
        std::thread::sleep(Duration::from_millis(25));
    }
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(|| holds().then_some(()).ok_or(what.into()));
}

pub fn signal(pid: u64, signal: Signal) {
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid as i32), signal).unwrap();
}

/// Empty once the process has gone, or is only a zombie.
pub fn state_of(pid: u64) -> String {
    let from_ps = || {
        String::from_utf8(
            Command::new("ps")
                .args(["-o", "state=", "-p", &pid.to_string()])
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap()
    };
    let from_proc = || {
        std::fs::read_to_string(format!("/proc/{pid}/stat"))
            .unwrap_or_default()
            .rsplit(") ")
            .next()
            .unwrap()
            .to_owned()
    };
    let state = if cfg!(target_os = "linux") {
        from_proc()
    } else {
        from_ps()
    };
    state
        .trim()
        .chars()
        .take(1)
        .filter(|state| *state != 'Z')
        .collect()
}

pub fn is_alive(pid: u64) -> bool {
    !state_of(pid).is_empty()
}

/// Fails the test, and says why, if a program that it needs does not run.
#[track_caller]
pub fn require_program(program: &str) {
    let version = Command::new(program).arg("--version").output();
    let runs = version.is_ok_and(|output| output.status.success());

    assert!(runs, "this test needs `{program}` on the PATH: install it");
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl From<Child> for Ran {
    fn from(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            out: text(&output.stdout),
            err: text(&output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn fails(&self, code: i32, saying: &str) {
        assert!(
            self.code == code && (self.err.contains(saying) || self.out.contains(saying)),
            "{self:?}"
        );
    }
}

pub struct Home {
    pub folder: tempfile::TempDir,
    pub env: Vec<(String, String)>,
}

impl Home {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let home = folder.path().display().to_string();
        let env = [
            ("PATH", &*path),
            ("HOME", &home),
            ("TMPDIR", &home),
            ("TZ", "UTC"),
            ("LANG", "C.UTF-8"),
            ("TERM", "xterm"),
        ];
        let mut this = Self {
            env: env.map(|(name, value)| (name.into(), value.into())).into(),
            folder,
        };
        this.set(
            "DOGWATCH_STATE_DIR",
            &this.path("state").display().to_string(),
        );
        this
    }

    pub fn with(config: &str) -> Self {
        let mut home = Self::new();
        home.write("dogwatch.toml", config);
        home.set(
            "DOGWATCH_CONFIG",
            &home.path("dogwatch.toml").display().to_string(),
        );
        home
    }

    pub fn up(config: &str) -> Self {
        let home = Self::with(config);
        home.ok("up");
        home
    }

    /// One agent, `a`, that runs this shell script.
    pub fn agent(script: &str, settings: &str) -> Self {
        Self::up(&format!(
            "[agents.a]\ncommand = {}\n{settings}",
            json!(script)
        ))
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.env.push((name.into(), value.into()));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn copy(&self, from: &Path, to: &str) {
        for entry in from.read_dir().unwrap().flatten() {
            let to = format!("{to}/{}", entry.file_name().display());
            if entry.path().is_dir() {
                self.copy(&entry.path(), &to)
            } else {
                self.write(&to, std::fs::read(entry.path()).unwrap())
            }
        }
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Its content, once it has this many lines.
    #[track_caller]
    pub fn lines(&self, name: &str, count: usize) -> Vec<String> {
        eventually(|| {
            let text = self.read(name);
            (text.matches('\n').count() >= count)
                .then(|| text.lines().map(String::from).collect())
                .ok_or(format!("{name}: {text}"))
        })
    }

    /// A shell line in which `dogwatch` is the binary under test.
    pub fn spawn(&self, line: &str) -> Child {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", line])
            .env_clear()
            .envs(self.env.clone())
            .current_dir(self.folder.path());
        shell
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    pub fn run(&self, args: &str) -> Ran {
        self.spawn(&format!("exec dogwatch {args}")).into()
    }

    #[track_caller]
    pub fn ok(&self, args: &str) -> String {
        let ran = self.run(args);
        assert_eq!(ran.code, 0, "dogwatch {args}: {ran:?}");
        ran.out
    }

    #[track_caller]
    pub fn json(&self, args: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{args} --json"))).unwrap()
    }

    pub fn emit(&self, agent: &str, lines: impl AsRef<[u8]>) -> Ran {
        let mut child = self.spawn(&format!("exec dogwatch emit --agent {agent}"));
        let _ = child.stdin.take().unwrap().write_all(lines.as_ref());
        child.into()
    }

    /// The snapshot, once the value at `pointer` is `wanted`.
    #[track_caller]
    pub fn wait(&self, pointer: &str, wanted: impl Into<Value>) -> Value {
        let wanted = wanted.into();
        eventually(|| {
            let status = self.json("status");
            if status.pointer(pointer) == Some(&wanted) {
                Ok(status)
            } else {
                Err(format!("{pointer} is not {wanted} in {status:#}"))
            }
        })
    }

    #[track_caller]
    pub fn wait_for_cause(&self, code: &str) -> String {
        self.wait("/agents/0/causes/0/code", code)["agents"][0]["causes"][0].to_string()
    }

    /// Waits until the JSON at `pointer` in the snapshot contains `text`.
    #[track_caller]
    pub fn wait_until_it_contains(&self, pointer: &str, text: &str) {
        eventually(|| {
            let status = self.json("status");
            match status.pointer(pointer) {
                Some(value) if value.to_string().contains(text) => Ok(()),
                _ => Err(format!("{pointer} has no `{text}` in {status:#}")),
            }
        });
    }

    /// Waits until the first run has a process, and returns its id.
    #[track_caller]
    pub fn wait_for_first_pid(&self) -> u64 {
        eventually(|| {
            let runs = self.json("runs");
            runs[0]["pid"].as_u64().ok_or(format!("no pid in {runs:#}"))
        })
    }

    pub fn events(&self) -> Vec<Value> {
        self.ok("events")
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn supervisor(&self) -> u64 {
        self.json("status")["supervisor"]["pid"].as_u64().unwrap()
    }

    pub fn crash(&self) {
        let pid = self.supervisor();
        signal(pid, Signal::SIGKILL);
        until("the supervisor has died", || !is_alive(pid));
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        self.run("down");
    }
}

/// Shell that prints an event.
pub fn say(event: Value) -> String {
    format!("printf '%s\\n' '{event}'")
}

pub fn pause(token: u32, message: &str) -> String {
    say(json!({"type": "pause", "resume_token": token, "message": message}))
}
