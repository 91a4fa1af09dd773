import fcntl
from contextlib import ExitStack, suppress

import pytest

pytest.register_assert_rewrite("harness")

from harness import Daemon, Home, Pages, Refused, managed  # noqa: E402
from harness.browsers import Site, x_server  # noqa: E402


def pytest_itemcollected(item):
    params = item.callspec.params if hasattr(item, "callspec") else {}
    if item.get_closest_marker("soak_on_firefox") and "firefox" in params.values():
        item.add_marker("soak")


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    marker = pyfuncitem.get_closest_marker("managed")
    if marker and not managed.INSIDE:
        managed.rerun(pyfuncitem.nodeid, *marker.args)
        return True


@pytest.fixture(autouse=True)
def turn(request, tmp_path_factory):
    """Among the workers. Whoever waits to be alone holds the gate, so that no more get in."""
    if not request.node.get_closest_marker("soak"):
        yield
        return
    common = tmp_path_factory.getbasetemp().parent
    with open(common / "machine.lock", "w") as machine:
        with open(common / "gate.lock", "w") as gate:
            fcntl.flock(gate, fcntl.LOCK_EX)
            fcntl.flock(machine, fcntl.LOCK_EX if request.node.get_closest_marker("alone") else fcntl.LOCK_SH)
        yield


@pytest.fixture(scope="session")
def pages():
    with Pages() as server:
        yield server


@pytest.fixture(scope="session", params=["chromium", "firefox"])
def engine(request):
    """The browser behind `shared` and `task`."""
    return request.param


@pytest.fixture(scope="session")
def shared(engine):
    """The daemon of all tests that need none of their own. They leave its browser running."""
    with ExitStack() as stack:
        home = Home()
        stack.callback(home.remove)
        daemon = Daemon(home, f"[browser]\ntype = {engine}\n")
        stack.callback(daemon.stop)
        yield daemon.start()


@pytest.fixture
def new_task(shared):
    """Starts tasks in the shared daemon, and closes them after the test."""
    tasks = []

    def start(task_id=None, **params):
        tasks.append(shared.task(task_id, **params))
        return tasks[-1]

    yield start
    assert shared.process.poll() is None, shared.log
    for task in tasks:
        with suppress(Refused):
            task.close()


@pytest.fixture
def task(new_task):
    return new_task()


@pytest.fixture
def home():
    """Directories of the test's own. No process may be left in them."""
    home = Home()
    yield home
    home.remove()


@pytest.fixture
def new_daemon(home):
    """Starts daemons in `home`, with the arguments of Daemon, and stops them after the test."""
    with ExitStack() as stack:
        def start(*args, **options):
            daemon = Daemon(home, *args, **options)
            stack.callback(daemon.stop)
            return daemon.start()

        yield start


@pytest.fixture
def daemon(new_daemon):
    return new_daemon()


@pytest.fixture
def site(pages):
    return Site(pages)


@pytest.fixture(scope="session")
def display():
    with x_server() as name:
        yield name
