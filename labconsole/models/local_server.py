"""The child process: fetches a model, serves it on loopback, and reports in lines of JSON."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import httpx

from labconsole.errors import UserError
from labconsole.models.quantisations import whole_name
from labconsole.models.weights import gguf_file

CONTEXT = 8192
SLOTS = 2
_children: list[subprocess.Popen[bytes]] = []
_spawning = threading.Lock()


def main(source: str) -> None:
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # llama.cpp prints to standard output too.

    def report(**message: str) -> None:
        reports.write(json.dumps(message) + "\n")

    watcher = threading.Thread(target=_end_with_parent, args=[_private_input()], daemon=True)
    watcher.start()
    try:
        model = gguf_file(source, lambda notice: report(notice=notice))
        report(notice=f"Loading {model.name}")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        program = shutil.which("llama-server")
        server = _spawn(program, model, port) if program else _embed(model, port)
        _await_health(port, model)
    except UserError as error:
        report(error=str(error))
        _end()
    report(url=f"http://127.0.0.1:{port}/v1")
    if isinstance(server, subprocess.Popen):
        server.wait()
        _end()
    watcher.join()


def _private_input() -> int:
    """On Windows, loading numpy inspects standard input, and hangs while a thread is reading that."""
    pipe = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return pipe


def _end_with_parent(pipe: int) -> None:
    while os.read(pipe, 1):
        pass
    _end()


def _end() -> None:
    _spawning.acquire()  # Never released, so that no child starts after this.
    for child in _children:
        child.kill()
        child.wait()
    os._exit(0)


def _threads() -> int:
    # llama.cpp counts the host's cores, and crawls in a container that is given fewer.
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 2
    return usable if usable <= 4 else min(usable // 2, 16)


def _spawn(program: str, model: Path, port: int) -> subprocess.Popen[bytes]:
    options = f"--host 127.0.0.1 --port {port} -c {CONTEXT} -np {SLOTS} -t {_threads()} --no-webui --no-slots"
    command = [program, "-m", str(model), "--alias", whole_name(model), "--kv-unified", "--jinja", *options.split()]
    with _spawning:
        _children.append(subprocess.Popen(command, stdin=subprocess.DEVNULL))
    return _children[0]


def _embed(model: Path, port: int) -> object:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(model)
    params.model_alias = {whole_name(model)}
    params.hostnames, params.port = ["127.0.0.1"], port
    params.api_keys = [os.environ["LLAMA_API_KEY"]]
    params.ui = params.endpoint_slots = False
    params.n_ctx, params.n_parallel, params.kv_unified = CONTEXT, SLOTS, True
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    params.cache_ram_mib = 1024
    try:
        return xllamacpp.Server(params)
    except RuntimeError:
        raise _unloadable(model) from None


def _unloadable(model: Path) -> UserError:
    return UserError(f"llama.cpp could not load {model}. It may be damaged, or too large for this machine.")


def _await_health(port: int, model: Path) -> None:
    while not any(child.poll() is not None for child in _children):
        try:
            if httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).status_code == 200:
                return
        except httpx.HTTPError:
            pass
        time.sleep(0.1)
    raise _unloadable(model)


if __name__ == "__main__":
    main(sys.argv[1])
