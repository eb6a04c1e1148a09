"""From Enter on the home screen to the rules of the match, with a model that answers late or is not there yet."""

import time
from statistics import median

import pexpect
from harness import LABCONSOLE, model_server, scratch_home, terminal


def seconds(flags, reading):
    with scratch_home():
        child = terminal([*LABCONSOLE, *flags], (80, 24))
        child.expect_exact("cheating pays")
        child.expect(pexpect.TIMEOUT, timeout=reading)
        started = time.perf_counter()
        child.send("\r")
        child.expect_exact("You play 5 rounds")
        taken = time.perf_counter() - started
        child.close(force=True)
    return taken


with model_server(latency=30) as url, scratch_home() as home:
    with open(f"{home}/unloadable.gguf", "wb") as model:
        model.write(b"GGUF")
    models = {
        "a slow server": ["--base-url", url, "--model", "bench"],
        "a local model": ["--model", f"local:{model.name}"],
    }
    for name, flags in models.items():
        for reading in (0, 0.3, 2):
            taken = [seconds(flags, reading) for _ in range(7)]
            print(f"{name}, Enter after {reading} s: median {median(taken):.2f} s, at most {max(taken):.2f} s")
print("(target: within 0.5 s)")
