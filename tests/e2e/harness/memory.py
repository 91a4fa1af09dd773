import re
from pathlib import Path


def assert_peak_below(daemon, mebibytes):
    """Checks the most that the daemon has ever held. AddressSanitizer's quarantine and shadow come on top."""
    process = Path(f"/proc/{daemon.process.pid}")
    allowance = 3 * mebibytes + 400 if "libasan" in (process / "maps").read_text() else 0
    peak = int(re.search(r"VmHWM:\s+(\d+) kB", (process / "status").read_text())[1]) // 1024
    assert peak < mebibytes + allowance, f"the daemon has held {peak} MiB"


def reset_peak(daemon):
    Path(f"/proc/{daemon.process.pid}/clear_refs").write_text("5")
