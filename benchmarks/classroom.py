"""60 students joining at once, then 100 playing over real SSH. The clients share the machine with the server."""

import asyncio
import random
import re
import subprocess
import time
from statistics import median

import asyncssh
import psutil
from harness import LABCONSOLE, model_server, p95, scratch_home

ROUNDS = 8


async def until(process, sign):
    seen = b""
    while not re.search(sign, seen):
        seen += await process.stdout.read(65536)


async def join(port, number):
    options = {"username": f"s{number}", "password": "code", "known_hosts": None, "client_keys": None, "config": None}
    connection = await asyncssh.connect("127.0.0.1", port, **options)
    process = await connection.create_process(term_type="xterm", term_size=(80, 24), encoding=None)
    await until(process, b"Then Enter")
    return process


async def play(process, delays):
    """A key about once a second: two digits and Enter for each round of the trust game."""
    for _ in range(ROUNDS - 1):
        for key, sign in ((b"4", "4.{0,12}█".encode()), (b"2", "42.{0,12}█".encode()), (b"\r", b"Waiting|In round")):
            await asyncio.sleep(random.uniform(0.5, 1.5))
            started = time.perf_counter()
            process.stdin.write(key)
            await until(process, sign)
            delays.append((time.perf_counter() - started) * 1000)
        await asyncio.sleep(0.5)
        await until(process, b"Then Enter")


async def idle_bytes(process):
    received = 0
    try:
        async with asyncio.timeout(10):
            while True:
                received += len(await process.stdout.read(65536))
    except TimeoutError:
        return received


async def measure(port, server):
    started = time.perf_counter()
    students = await asyncio.gather(*(join(port, number) for number in range(60)))
    print(f"60 students joined in {time.perf_counter() - started:.1f} s (target: 10 s)")
    students += await asyncio.gather(*(join(port, number) for number in range(60, 100)))
    delays = []
    await asyncio.gather(*(play(student, delays) for student in students))
    print(f"100 playing: a key shows in {median(delays):.0f} ms, 95th percentile {p95(delays):.0f} ms (target: 100 ms)")
    print(f"server memory {server.memory_info().rss / 1e6:.0f} MB (target: under 400 MB)")
    print(f"an idle screen sent {await idle_bytes(students[0])} bytes in 10 s")


with scratch_home(), model_server() as url:
    flags = f"--headless --game trust --set rounds={ROUNDS} --port 0 --code code --base-url {url} --model bench"
    with subprocess.Popen([*LABCONSOLE, "serve", *flags.split()], stdout=subprocess.PIPE, text=True) as serving:
        try:
            asyncio.run(measure(int(re.search(r"-p (\d+)", serving.stdout.readline())[1]), psutil.Process(serving.pid)))
        finally:
            serving.terminate()
