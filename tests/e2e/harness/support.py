import itertools
import os
import random
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / os.environ.get("BUILD", "build")

# Seconds after which something counts as hung. No test passes or fails by being quick.
PATIENCE = int(os.environ.get("PATIENCE", 90))

WORKERS = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1))
OWN_PORTS = range(11000 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % WORKERS, 32768, WORKERS)
PORTS = itertools.cycle(random.sample(OWN_PORTS, len(OWN_PORTS)))


def wait_until(condition, what="the condition", patience=PATIENCE):
    """Returns the first truthy result of condition()."""
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def background(function, *args, **kwargs):
    """Calls the function on a thread of its own, and returns a future."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(function, *args, **kwargs)
    pool.shutdown(wait=False)
    return future


def free_port():
    """It stays free: the kernel picks from higher numbers, and the other workers from other ones."""
    for port in PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
