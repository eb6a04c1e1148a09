"""25,000 and 250,000 simulated budget decisions: time, peak memory, disk, and reopening in the console."""

import os
import subprocess
import sys
import time

import psutil
from harness import LABCONSOLE, scratch_home, terminal

for subjects in (1000, 10_000):
    with scratch_home() as home:
        started = time.perf_counter()
        command = [*LABCONSOLE, "run", "budget-risk", "--model", "sim:random", "-n", str(subjects), "--json"]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, peak = time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        assert status == 0

        started = time.perf_counter()
        child = terminal([*LABCONSOLE, "open", "last"])
        child.expect_exact(f"n = {subjects:,}")
        reopened, held = time.perf_counter() - started, psutil.Process(child.pid).memory_info().rss / 1e6
        child.close(force=True)
        disk = os.path.getsize(f"{home}/labconsole.db") / 1e6
    print(f"{25 * subjects:,} decisions: {seconds:.1f} s, peak {peak:.0f} MB, disk {disk:.0f} MB")
    print(f"  from the shell to its panels in the console: {reopened:.2f} s, {held:.0f} MB")
print("targets: under 400 MB; time and disk linear; reopens in under 2 s")
