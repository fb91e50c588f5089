import fcntl
import socket
import struct
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from harness import Home


def pytest_sessionstart():
    if [name for _, name in socket.if_nameindex() if is_up(name)] != ["lo"]:
        pytest.exit("these tests need a loopback-only network: use tests/interop/run")


def is_up(interface):

    with socket.socket() as probe:
        reply = fcntl.ioctl(probe, 0x8913, struct.pack("16s24x", interface.encode()))  # SIOCGIFFLAGS
    return struct.unpack_from("H", reply, 16)[0] & 1


@pytest.fixture
def new_home():
    with ExitStack() as stack:

        def make():
            home = Home(Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))))
            stack.callback(home.close)
            return home

        yield make


@pytest.fixture
def home(new_home):
    return new_home()
