"""300 students, half by each door, in a lesson on the teacher's screen. The clients share the machine with it."""

import asyncio
import json
import random
import re
import threading
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import aiohttp
import asyncssh
import pexpect
import psutil
from harness import LABCONSOLE, model_server, p95, scratch_home, terminal

STUDENTS, ROUNDS = 300, 4
# The game, the mode, a student's keys, and the seconds over which a round's moves are spread.
ACTIVITIES = {
    "in pairs": ("prisoners-dilemma", "classmate", "1", 10),
    "against the model": ("prisoners-dilemma", "model", "1", 10),
    "blind": ("prisoners-dilemma", "blind", "2", 10),
    "as one group": ("beauty-contest", "together", "42\r", 10),
    "in pairs, all within two seconds": ("prisoners-dilemma", "classmate", "1", 2),
}


class Student:
    def __init__(self):
        self.seen, self.received, self._changed = "", 0, asyncio.Event()

    def hear(self, text):
        self.seen += text
        self.received += len(text)
        self._changed.set()

    async def until(self, sign):
        while not re.search(sign, self.seen):
            self._changed.clear()
            await self._changed.wait()


class Laptop(Student):
    """A move is acknowledged when the screen shows it."""

    ACKNOWLEDGED = r"You chose|you chose|You earned|Round \d|Waiting for"

    async def join(self, ports, name):
        options = {"username": name, "password": "code", "known_hosts": None, "client_keys": None, "config": None}
        connection = await asyncssh.connect("127.0.0.1", ports["ssh"], **options)
        self._process = await connection.create_process(term_type="xterm", term_size=(80, 24), errors="replace")
        self._reading = asyncio.create_task(self._read())

    async def _read(self):
        while text := await self._process.stdout.read(65536):
            self.hear(text)

    async def type(self, keys):
        for key in keys[:-1]:
            self._process.stdin.write(key)
            await asyncio.sleep(0.3)

    async def commit(self, keys):
        self._process.stdin.write(keys[-1])


class Phone(Student):
    """It loads the page, and then speaks as the page does."""

    ACKNOWLEDGED = '"accepted"'

    def __init__(self, session):
        super().__init__()
        self._session, self._ask = session, None

    async def join(self, ports, name):
        url = f"http://127.0.0.1:{ports['web']}"
        async with self._session.get(url) as page:
            await page.read()
        self._socket = await self._session.ws_connect(f"{url}/seat")
        self._reading = asyncio.create_task(self._read())
        await self._socket.send_json({"type": "join", "nickname": name, "code": "code"})

    async def _read(self):
        async for frame in self._socket:
            self._ask = json.loads(frame.data).get("ask", self._ask) if '"display"' in frame.data else self._ask
            self.hear(frame.data)

    async def type(self, keys):
        if len(keys) > 1:
            await self._socket.send_json({"type": "preview", "ask": self._ask["id"], "typed": keys.strip()})
            await asyncio.sleep(0.3 * (len(keys) - 1))

    async def commit(self, keys):
        await self._socket.send_json({"type": "answer", "ask": self._ask["id"], "typed": keys.strip()})


async def play(student, keys, spread, delays):
    for number in range(1, ROUNDS + 1):
        await student.until(f"Round {number} of {ROUNDS}")
        await asyncio.sleep(1 + spread * random.random())
        await student.type(keys)
        student.seen, started = "", time.perf_counter()
        await student.commit(keys)
        await student.until(student.ACKNOWLEDGED)
        delays[type(student)].append((time.perf_counter() - started) * 1000)
    await student.until("You earned")


async def everyone_sees(students, sign):
    started = time.perf_counter()
    await asyncio.gather(*(student.until(sign) for student in students))
    return time.perf_counter() - started


async def teach(teacher, students, number, label):
    delays = {Laptop: [], Phone: []}
    for student in students:
        student.seen = ""
    for keys in ("k", f"{number}.", "\r"):
        await asyncio.sleep(0.7)
        teacher.send(keys)
    begun = await everyone_sees(students, f"Round 1 of {ROUNDS}")
    await asyncio.gather(*(play(student, *ACTIVITIES[label][2:], delays) for student in students))
    if label == "blind":
        await everyone_sees(students, "Who was your partner")
        await asyncio.gather(*(student.commit("1") for student in students))
    await asyncio.sleep(2)
    for student in students:
        student.seen = ""
    teacher.send("r")
    revealed = await everyone_sees(students, "(?i)class")
    both = [*delays[Laptop], *delays[Phone]]
    print(
        f"{label}: a move is acknowledged in {median(both):.0f} ms, 95th percentile {p95(both):.0f} ms "
        f"(ssh {p95(delays[Laptop]):.0f}, web {p95(delays[Phone]):.0f}; target: 100 ms). "
        f"Every screen has round 1 after {begun:.1f} s, and the results after {revealed:.1f} s"
    )


async def measure(teacher, ports):
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        students = [Phone(session) if number % 2 else Laptop() for number in range(STUDENTS)]
        started = time.perf_counter()
        await asyncio.gather(*(student.join(ports, f"s{number}") for number, student in enumerate(students)))
        await everyone_sees(students, "Welcome")
        print(f"{STUDENTS} students joined in {time.perf_counter() - started:.1f} s (target: 15 s)")
        server, memory = psutil.Process(teacher.pid), []
        for number, label in enumerate(ACTIVITIES, 1):
            await teach(teacher, students, number, label)
            memory.append(server.memory_info().rss / 1e6)
        print(f"server memory {max(memory):.0f} MB (target: under 400 MB)")
        await asyncio.sleep(5)
        before = sum(student.received for student in students)
        await asyncio.sleep(10)
        print(f"idle screens were sent {sum(student.received for student in students) - before} characters in 10 s")


def keep_reading(teacher):
    with suppress(pexpect.EOF, OSError, ValueError):
        while True:
            teacher.read_nonblocking(65536, None)


with scratch_home() as home, model_server() as url:
    lesson = Path(home, "lesson.toml")
    steps = (f'game = "{game}"\nmode = "{mode}"\nset.rounds = {ROUNDS}\n' for game, mode, *_ in ACTIVITIES.values())
    lesson.write_text("".join(f"[[activity]]\n{step}" for step in steps), encoding="utf-8")
    flags = f"--lesson {lesson} --port 0 --code code --base-url {url} --model bench"
    teacher = terminal([*LABCONSOLE, "serve", *flags.split()])
    try:
        teacher.expect(rb"(?s)127\.0\.0\.1:(\d+).*?ssh -p (\d+)")
        ports = {"web": int(teacher.match[1]), "ssh": int(teacher.match[2])}
        threading.Thread(target=keep_reading, args=[teacher], daemon=True).start()
        asyncio.run(measure(teacher, ports))
    finally:
        teacher.close(force=True)
