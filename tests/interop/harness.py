"""A throw-away home with an empty environment, and what runs in it."""

import contextlib
import json
import os
import select
import socket
import subprocess
import sys
import termios
import threading
import time
from pathlib import Path

import pyte

HERE = Path(__file__).parent
DOGWATCH = os.environ["DOGWATCH_BIN"]
PATIENCE_S = 120


def eventually(probe, describe=lambda: ""):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := probe()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.1)
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Home:
    def __init__(self, path):
        self.path, self.project, self.started = path, path / "project", []
        for folder in ("project", "tmp", "run"):
            (path / folder).mkdir(mode=0o700)
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(path),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
        }
        self.env |= {"TMPDIR": str(path / "tmp"), "XDG_RUNTIME_DIR": str(path / "run")}

    def write(self, name, content):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(content if isinstance(content, str) else json.dumps(content))

    def start(self, *argv, **options):
        self.started.append(subprocess.Popen(argv, env=self.env, cwd=self.project, text=True, **options))
        return self.started[-1]

    def mock(self, *options):
        log = ["--log", str(self.path / "model.log")]
        mock = self.start(sys.executable, HERE / "mock_model.py", *log, *options, stdout=subprocess.PIPE)
        return f"http://127.0.0.1:{int(mock.stdout.readline())}"

    def script(self, script):
        """The mock model, playing a script. scripted_model.py says what one holds."""
        self.write("script.json", script)
        files = [self.path / "script.json", self.path / "model.log"]
        mock = self.start(sys.executable, "-B", HERE / "scripted_model.py", *files, stdout=subprocess.PIPE)
        return f"http://127.0.0.1:{int(mock.stdout.readline())}"

    def model_requests(self):
        """The bodies of the requests that the scripted model has had."""
        lines = (self.path / "model.log").read_text().splitlines()
        return [json.loads(line)["body"] for line in lines]

    def certify(self):
        """A key, and a self-signed certificate for 127.0.0.1 and 127.0.0.2."""
        key, certificate = str(self.path / "key.pem"), str(self.path / "certificate.pem")
        names = "subjectAltName=IP:127.0.0.1,IP:127.0.0.2"
        extensions = ["-addext", names, "-addext", "basicConstraints=CA:FALSE"]
        make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test", *extensions]
        subprocess.run([*make, "-keyout", key, "-out", certificate], check=True, capture_output=True)
        return key, certificate

    def run(self, *args, **options):
        argv = [DOGWATCH, *args]
        return subprocess.run(
            argv,
            env=self.env,
            cwd=self.project,
            text=True,
            capture_output=True,
            timeout=PATIENCE_S,
            **options,
        )

    def ok(self, *args, **options):
        ran = self.run(*args, **options)
        assert ran.returncode == 0, ran
        return ran.stdout

    def up(self, config):
        self.write(".config/dogwatch/dogwatch.toml", config)
        return self.run("up")

    def status(self):
        return json.loads(self.ok("status", "--json"))

    def events(self):
        return [json.loads(line) for line in self.ok("events").splitlines()]

    def wait(self, probe):
        return eventually(lambda: probe(self.status()), lambda: self.ok("status") + self.ok("events")[-3000:])

    def open_pauses(self, count=1):
        def enough(status):
            found = [pause for pause in status["pauses"] if pause["state"] == "open"]
            return len(found) >= count and found

        return self.wait(enough)

    def ended_run(self, place=0):
        return self.wait(
            lambda status: [run for run in status["runs"][place : place + 1] if run["ended_by"]]
        )[0]

    def close(self):
        self.env.pop("DOGWATCH_FLEET", None)
        self.run("down")
        for process in self.started:
            process.kill()
            process.wait()


class Screen(pyte.Screen):
    def select_graphic_rendition(self, *attrs, private=False):
        """Gemini CLI asks about the keyboard with a sequence that pyte takes for this one."""
        if not private:
            super().select_graphic_rendition(*attrs)


class Terminal:
    """A program in a pseudo-terminal."""

    def __init__(self, home, *argv):
        self.fd, tty = os.openpty()
        termios.tcsetwinsize(tty, (40, 140))
        self.screen = Screen(140, 40)
        self.stream = pyte.ByteStream(self.screen)
        self.process = home.start("setsid", "--ctty", *argv, stdin=tty, stdout=tty, stderr=tty)
        os.close(tty)

    def text(self):
        while select.select([self.fd], [], [], 0.05)[0]:
            self.stream.feed(os.read(self.fd, 1 << 16))
            if not select.select([self.fd], [], [], 0)[0]:
                break
        return "\n".join(self.row(y) for y in range(self.screen.lines))

    def row(self, y):
        """pyte's own `display` raises while only the first half of a wide character is overwritten."""
        return "".join(self.screen.buffer[y][x].data for x in range(self.screen.columns))

    def keep_reading(self):
        """For a test that never looks: a program stalls once its terminal is full."""

        def read():
            with contextlib.suppress(OSError):
                while os.read(self.fd, 1 << 16):
                    pass

        threading.Thread(target=read, daemon=True).start()

    def shows(self, text):
        eventually(lambda: text in self.text(), self.text)

    def press(self, keys):
        """At a person's pace."""
        time.sleep(0.8)
        os.write(self.fd, keys.encode())
