//! A folder and an environment in which one test runs dogwatch.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::process::{is_alive, signal};
use super::ran::Ran;
use super::wait::{eventually, until};

/// The binary under test.
pub const BINARY: &str = env!("CARGO_BIN_EXE_dogwatch");

/// Returns the full path of one of the project's own files.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A throw-away home, whose state folder is `state`. Dropping it stops its supervisor and removes it.
pub struct Home {
    folder: TempDir,
    /// All that a command inherits.
    env: BTreeMap<String, String>,
}

// Setting up.
impl Home {
    /// Returns a home with no config.
    pub fn new() -> Self {
        let mut home = Self {
            folder: tempfile::tempdir().unwrap(),
            env: BTreeMap::new(),
        };

        let folder = home.folder().display().to_string();
        home.set("HOME", &folder);
        home.set("TMPDIR", &folder);
        home.set("DOGWATCH_STATE_DIR", &format!("{folder}/state"));

        let binary_folder = Path::new(BINARY).parent().unwrap().display();
        let own_path = std::env::var("PATH").unwrap();
        home.set("PATH", &format!("{binary_folder}:{own_path}"));

        home.set("TZ", "UTC");
        home.set("LANG", "C.UTF-8");
        home.set("TERM", "xterm");

        home
    }

    /// Returns a home with this config, and no supervisor.
    pub fn with(config: &str) -> Self {
        let mut home = Self::new();
        home.write("dogwatch.toml", config);

        let path = home.path("dogwatch.toml");
        home.set("DOGWATCH_CONFIG", &path.display().to_string());

        home
    }

    /// Returns a home whose supervisor runs this config.
    #[track_caller]
    pub fn up(config: &str) -> Self {
        let home = Self::with(config);
        home.ok("up");

        home
    }

    /// Returns a home whose supervisor has one agent, `a`, that runs this shell script.
    #[track_caller]
    pub fn agent(script: &str, settings: &str) -> Self {
        let quoted_script = json!(script);

        Self::up(&format!(
            "[agents.a]\ncommand = {quoted_script}\n{settings}"
        ))
    }

    /// Sets a variable for every later command.
    pub fn set(&mut self, name: &str, value: &str) {
        self.env.insert(name.to_owned(), value.to_owned());
    }

    pub fn env(&self) -> &BTreeMap<String, String> {
        &self.env
    }
}

// Files. Each name is relative to the home.
impl Home {
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    /// Writes a file, and makes its folders.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);

        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Copies everything in the folder `from` into the folder `to`.
    pub fn copy(&self, from: &Path, to: &str) {
        for entry in from.read_dir().unwrap() {
            let source = entry.unwrap().path();
            let target = format!("{to}/{}", source.file_name().unwrap().display());

            if source.is_dir() {
                self.copy(&source, &target);
            } else {
                self.write(&target, fs::read(source).unwrap());
            }
        }
    }

    /// Returns a file's text, which is empty until the file exists.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Waits until a file has `count` whole lines, and returns all that it has.
    #[track_caller]
    pub fn lines(&self, name: &str, count: usize) -> Vec<String> {
        eventually(|| {
            let text = self.read(name);

            if text.matches('\n').count() >= count {
                Ok(text.lines().map(String::from).collect())
            } else {
                Err(format!("{name} has fewer than {count} lines: {text}"))
            }
        })
    }
}

// Commands. Arguments are read by a shell.
impl Home {
    /// Returns a command that runs in this home, with its environment and no other.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(&self.env)
            .current_dir(self.folder());

        command
    }

    /// Starts a shell line in which `dogwatch` is the binary under test.
    pub fn spawn(&self, line: &str) -> Child {
        self.command("sh")
            .args(["-c", line])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    /// Runs dogwatch to its end.
    pub fn run(&self, args: &str) -> Ran {
        Ran::from(self.spawn(&format!("exec dogwatch {args}")))
    }

    /// Runs dogwatch, asserts that it exits 0, and returns its stdout.
    #[track_caller]
    pub fn ok(&self, args: &str) -> String {
        let ran = self.run(args);
        assert_eq!(ran.code, 0, "dogwatch {args}: {ran:?}");

        ran.out
    }

    /// Runs dogwatch with `--json`, and returns what it printed.
    #[track_caller]
    pub fn json(&self, args: &str) -> Value {
        let printed = self.ok(&format!("{args} --json"));

        serde_json::from_str(&printed).unwrap()
    }

    /// Pipes these lines to `dogwatch emit`.
    pub fn emit(&self, agent: &str, lines: impl AsRef<[u8]>) -> Ran {
        let mut child = self.spawn(&format!("exec dogwatch emit --agent {agent}"));

        // It may give up before it has read everything, which its exit code then shows.
        let _ = child.stdin.as_mut().unwrap().write_all(lines.as_ref());

        Ran::from(child)
    }

    /// Returns the whole log of events.
    #[track_caller]
    pub fn events(&self) -> Vec<Value> {
        self.ok("events")
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// Returns the supervisor's process id.
    #[track_caller]
    pub fn supervisor(&self) -> u64 {
        let status = self.json("status");

        status["supervisor"]["pid"]
            .as_u64()
            .expect("no supervisor is running")
    }

    /// Kills the supervisor, and waits until it has died.
    #[track_caller]
    pub fn crash(&self) {
        let pid = self.supervisor();
        signal(pid, Signal::SIGKILL);

        until("the supervisor has died", || !is_alive(pid));
    }
}

// Waiting on the snapshot. Each pointer is a JSON Pointer into `status --json`.
impl Home {
    /// Waits until the value at `pointer` is `wanted`, and returns that snapshot.
    #[track_caller]
    pub fn wait(&self, pointer: &str, wanted: impl Into<Value>) -> Value {
        let wanted = wanted.into();

        self.wait_until(pointer, &format!("be {wanted}"), |value| *value == wanted)
    }

    /// Waits until the JSON at `pointer` contains `text`.
    #[track_caller]
    pub fn wait_until_it_contains(&self, pointer: &str, text: &str) {
        self.wait_until(pointer, &format!("contain `{text}`"), |value| {
            value.to_string().contains(text)
        });
    }

    /// Waits until the first agent's first cause has this code, and returns the cause as JSON.
    #[track_caller]
    pub fn wait_for_cause(&self, code: &str) -> String {
        let status = self.wait("/agents/0/causes/0/code", code);

        status["agents"][0]["causes"][0].to_string()
    }

    /// Waits until the first run has a process, and returns its id.
    #[track_caller]
    pub fn wait_for_first_pid(&self) -> u64 {
        let status = self.wait_until("/runs/0/pid", "be a number", Value::is_u64);

        status["runs"][0]["pid"].as_u64().unwrap()
    }

    /// Returns the first snapshot whose value at `pointer` passes `test`. `should` puts the test in words.
    #[track_caller]
    fn wait_until(&self, pointer: &str, should: &str, test: impl Fn(&Value) -> bool) -> Value {
        eventually(|| {
            let status = self.json("status");

            if status.pointer(pointer).is_some_and(&test) {
                Ok(status)
            } else {
                Err(format!("{pointer} should {should} in {status:#}"))
            }
        })
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        self.run("down");
    }
}
