"""Subscriptions over TLS, to a server that is not built on our own libraries."""

import json
import queue
import ssl
import threading

import pytest
from harness import PATIENCE_S
from websockets.sync.server import serve

PAUSE = json.dumps({"type": "pause", "resume_token": "t", "message": "Go?"})


@pytest.fixture
def server(home):
    key, certificate = home.certify()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    heard = queue.Queue()

    def converse(socket):
        socket.send(PAUSE)
        for frame in socket:
            heard.put((socket.request.headers["Authorization"], json.loads(frame)))

    def stream_events(connection, request):
        if request.path != "/events":
            return None
        response = connection.respond(200, f"data: {PAUSE}\n\n")
        del response.headers["Content-Type"]
        response.headers["Content-Type"] = "text/event-stream"
        return response

    with serve(converse, "127.0.0.1", 0, ssl=context, process_request=stream_events) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{listener.socket.getsockname()[1]}", certificate, heard
        home.run("down")


def test_a_pause_is_answered_over_wss(home, server):
    address, home.env["SSL_CERT_FILE"], heard = server
    home.ok("watch", f"wss://{address}/ws", "--header", "Authorization: Bearer let-me-in", "--detach")
    home.ok("resume", home.open_pauses()[0]["id"])
    assert heard.get(timeout=PATIENCE_S) == ("Bearer let-me-in", {"type": "resume", "resume_token": "t"})


def test_a_pause_arrives_over_https(home, server):
    address, home.env["SSL_CERT_FILE"], _ = server
    home.ok("watch", f"https://{address}/events", "--detach")
    assert home.open_pauses()[0]["message"] == "Go?"


@pytest.mark.parametrize("url", ["wss://{}/ws", "https://{}/events"])
def test_an_untrusted_certificate_is_named(home, server, url):
    home.ok("watch", url.format(server[0]), "--detach")
    [cause] = home.wait(lambda status: status["agents"][0]["causes"])
    assert cause["code"] == "unreachable"
    assert "certificate" in cause["evidence"]
    assert home.status()["pauses"] == []
