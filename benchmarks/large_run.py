"""25,000 and 250,000 simulated budget decisions: time, peak memory, disk, and reopening in the console."""

import os
import time

import psutil
from harness import LABCONSOLE, measured, scratch_home, terminal

for subjects in (1000, 10_000):
    with scratch_home() as home:
        command = [*LABCONSOLE, "run", "budget-risk", "--model", "sim:random", "-n", str(subjects), "--json"]
        seconds, peak = measured(command)

        started = time.perf_counter()
        child = terminal([*LABCONSOLE, "open", "last"])
        child.expect_exact(f"n = {subjects:,}")
        reopened, held = time.perf_counter() - started, psutil.Process(child.pid).memory_info().rss / 1e6
        child.close(force=True)
        disk = os.path.getsize(f"{home}/labconsole.db") / 1e6
    print(f"{25 * subjects:,} decisions: {seconds:.1f} s, peak {peak:.0f} MB, disk {disk:.0f} MB")
    print(f"  from the shell to its panels in the console: {reopened:.2f} s, {held:.0f} MB")
print("targets: under 400 MB; time and disk linear; reopens in under 2 s")
