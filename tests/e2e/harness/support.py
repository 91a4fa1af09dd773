import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / os.environ.get("BUILD", "build")

# Seconds after which something counts as hung. No test passes or fails by being quick.
PATIENCE = int(os.environ.get("PATIENCE", 90))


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
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
