"""What the end-to-end tests stand on. The fixtures are in conftest.py."""

from .daemon import Daemon, Home
from .pages import Pages
from .support import BUILD, PATIENCE, ROOT, background, free_port, wait_until
from .task import Refused, Task, refused

__all__ = [
    "BUILD", "PATIENCE", "ROOT", "Daemon", "Home", "Pages", "Refused", "Task",
    "background", "free_port", "refused", "wait_until",
]
