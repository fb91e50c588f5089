"""WebSockets through proxies and with logins, to a server that is not built on our own libraries."""

import base64
import contextlib
import json
import queue
import socket
import socketserver
import ssl
import threading

import pytest
from harness import PATIENCE_S, free_port
from websockets.sync.server import serve

# Loopback, but not one of the names that are never reached by proxy.
REMOTE = "127.0.0.2"
PAUSE = json.dumps({"type": "pause", "resume_token": "t", "message": "Go?"})
PROXY_LOGIN = "Basic " + base64.b64encode(b"me:p@ss").decode()


def tls_context(home):
    key, certificate = home.certify()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    home.env["SSL_CERT_FILE"] = certificate
    return context


@contextlib.contextmanager
def agent(home, host=REMOTE, context=None):
    """Yields its address, and a queue with the handshake's headers for each answer."""
    heard = queue.Queue()

    def converse(connection):
        connection.send(PAUSE)
        for _ in connection:
            heard.put(connection.request.headers)

    with serve(converse, host, 0, ssl=context) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        try:
            yield f"{host}:{listener.socket.getsockname()[1]}", heard
        finally:
            home.run("down")


class Tunnel(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        first = self.rfile.read(1)
        target, accepted = self.socks() if first == b"\x05" else self.connect()
        if not target:
            return

        self.server.targets.append(target)
        with socket.create_connection(target.rsplit(":", 1)) as server:
            self.wfile.write(accepted)
            threading.Thread(target=copy, args=(server, self.request), daemon=True).start()
            copy(self.request, server)

    def connect(self):
        head = b"".join(iter(self.rfile.readline, b"\r\n")).decode()
        if PROXY_LOGIN not in head:
            self.wfile.write(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
            return None, None
        return head.split()[1], b"HTTP/1.1 200 OK\r\n\r\n"

    def socks(self):
        self.rfile.read(self.rfile.read(1)[0])
        self.wfile.write(b"\x05\x02")
        assert self.request.recv(100) == b"\x01\x02me\x04p@ss"
        self.wfile.write(b"\x01\x00")
        wanted = self.request.recv(100)
        target = f"{socket.inet_ntoa(wanted[4:8])}:{int.from_bytes(wanted[8:10], 'big')}"
        return target, b"\x05\x00\x00\x01" + bytes(6)


def copy(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)


@contextlib.contextmanager
def proxy(context=None):
    """Yields the address of an HTTP and SOCKS 5 proxy, and a list of what it has connected to."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as server:
        server.daemon_threads, server.targets = True, []
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}", server.targets
        finally:
            server.shutdown()


def answer(home, url, heard):
    home.ok("watch", url, "--detach")
    home.ok("resume", home.open_pauses()[0]["id"])
    return heard.get(timeout=PATIENCE_S)


@pytest.mark.parametrize(
    ("scheme", "variable", "kind"),
    [
        ("ws", "http_proxy", "http"),
        ("wss", "HTTPS_PROXY", "http"),
        ("wss", "https_proxy", "https"),
        ("ws", "ALL_PROXY", "socks5h"),
    ],
)
def test_a_websocket_is_tunnelled_through_its_proxy(home, scheme, variable, kind):
    context = tls_context(home)
    with (
        proxy(context if kind == "https" else None) as (through, targets),
        agent(home, context=context if scheme == "wss" else None) as (address, heard),
    ):
        home.env[variable] = f"{kind}://me:p%40ss@{through}"
        assert "Proxy-Authorization" not in answer(home, f"{scheme}://{address}", heard)
        assert targets == [address]


@pytest.mark.parametrize(
    ("host", "variable", "no_proxy"),
    [(REMOTE, "all_proxy", "127.0.0.0/8"), (REMOTE, "https_proxy", ""), ("127.0.0.1", "all_proxy", "")],
)
def test_a_websocket_that_no_proxy_is_for_goes_direct(home, host, variable, no_proxy):
    with proxy() as (through, targets), agent(home, host) as (address, heard):
        home.env |= {variable: f"http://me:p%40ss@{through}", "no_proxy": no_proxy}
        answer(home, f"ws://{address}", heard)
        assert targets == []


def test_a_proxy_that_refuses_is_named_without_its_login(home):
    with proxy() as (through, _):
        home.env["http_proxy"] = f"http://me:guess-again@{through}"
        home.ok("watch", f"ws://{REMOTE}:{free_port()}", "--detach")
        [cause] = home.wait(lambda status: status["agents"][0]["causes"])
        assert f"proxy http://{through}/ (tunnel error: proxy authorization required)" in cause["evidence"]


def test_a_login_in_a_websockets_url_is_sent(home):
    with agent(home, "127.0.0.1") as (address, heard):
        headers = answer(home, f"ws://m%C3%A9:p%40ss%2Fword@{address}/ws", heard)
        assert headers["Authorization"] == "Basic " + base64.b64encode("mé:p@ss/word".encode()).decode()
        assert headers["Host"] == address
