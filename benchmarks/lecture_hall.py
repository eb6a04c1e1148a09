"""300 real OpenSSH clients start at once from one address, and each waits ten seconds at the password prompt."""

import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pexpect
from harness import LABCONSOLE, model_server, scratch_home, terminal

CLIENTS, TYPING = 300, 10
OPTIONS = "-F /dev/null -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o PubkeyAuthentication=no"


def joins(laptop):
    try:
        laptop.expect_exact("password:")
        time.sleep(TYPING)
        laptop.sendline("code")
        laptop.expect_exact("PIN")
    except (pexpect.EOF, pexpect.TIMEOUT):
        return False
    return True


with scratch_home(), model_server() as url:
    flags = f"--headless --game dictator --port 0 --code code --base-url {url} --model bench"
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen([*LABCONSOLE, "serve", *flags.split()], **quiet) as serving:
        try:
            port, started = re.search(r"-p (\d+)", serving.stdout.readline())[1], time.perf_counter()
            laptops = [
                terminal(["ssh", *OPTIONS.split(), "-p", port, f"s{number}@127.0.0.1"], (80, 24))
                for number in range(CLIENTS)
            ]
            with ThreadPoolExecutor(CLIENTS) as hands:
                seated = sum(hands.map(joins, laptops))
            print(f"{seated} of {CLIENTS} got in, in {time.perf_counter() - started:.0f} s (target: all)")
        finally:
            serving.terminate()
