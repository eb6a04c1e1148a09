"""Choosing and fetching a local model's files, from an imitation of the Hub on loopback."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

from labconsole.models import download_progress
from labconsole.models.quantisations import best_gguf
from support.shell import COMMAND

SPLIT = ["Q8_0/m-Q8_0-00001-of-00002.gguf", "Q8_0/m-Q8_0-00002-of-00002.gguf"]


@pytest.mark.parametrize(
    ("names", "best"),
    [
        (["m-Q2_K.gguf", *reversed(SPLIT)], SPLIT),
        (["m-Q2_K.gguf", SPLIT[0], "m-Q5_K_S.gguf"], ["m-Q5_K_S.gguf"]),
        (["m-IQ1_S.gguf", "m-Q2_K.gguf", "m-Q3_K_M.gguf", "m-bf16.gguf"], ["m-bf16.gguf"]),
        (["m-Q2_K-f16-embeddings.gguf", "m.gguf"], ["m.gguf"]),
        (["mmproj-Q8_0.gguf", "m-q4_k_m.gguf", "m-f16.gguf"], ["m-q4_k_m.gguf"]),
        (["m-Q2_K.gguf"], ["m-Q2_K.gguf"]),
        (["README.md", "imatrix.gguf"], []),
    ],
)
def test_the_best_whole_quantisation_is_chosen(names, best):
    assert best_gguf(names) == best


class Hub(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        listing = json.dumps({"id": "a/m", "siblings": [{"rfilename": name} for name in ["m-Q2_K.gguf", *SPLIT]]})
        body = (listing if self.path.startswith("/api/") else f"GGUF {self.path}").encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.sha1(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", "1" * 40)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


@pytest.mark.parametrize("model", ["local:a/m", f"local:a/m/{SPLIT[1]}"])
def test_every_part_is_fetched_and_the_first_is_loaded(model):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        environment = os.environ | {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        done = subprocess.run([*COMMAND, "download", model], env=environment, capture_output=True, text=True)
        hub.shutdown()
    first = Path(done.stdout.strip())
    assert first.name == Path(SPLIT[0]).name, done.stderr
    assert sorted(file.name for file in first.parent.glob("*.gguf")) == [Path(name).name for name in SPLIT]


def test_xets_two_bars_count_each_byte_once(monkeypatch):
    monkeypatch.setattr(download_progress, "EVERY_SECONDS", 0)
    shown, shares = [], ["20", "25", "40", "50", "70", "75", "90", "100"]
    progress = download_progress.Progress(2000, shown.append)
    for _ in range(2):
        bars = XetDownloadProgressReporter(
            reconstruction_desc="", total=1000, log_level=0, tqdm_class=progress.bar_class()
        )
        for received, written in ((400, 0), (800, 500), (1000, 1000)):
            report = SimpleNamespace(
                total_bytes=1000,
                total_bytes_completed=written,
                total_transfer_bytes_completed=received,
                total_bytes_completion_rate=None,
                total_transfer_bytes_completion_rate=None,
            )
            bars.update_progress(report)
        bars.close()
        progress.finished(1000)
    assert list(dict.fromkeys(state.split("%")[0] for state in shown)) == shares


def test_the_local_server_leaves_nothing_waiting_on_standard_input():
    """On Windows numpy's import would hang behind such a read."""
    script = (
        "import os; from labconsole.models.local_server import _private_input; "
        "pipe = _private_input(); print(os.read(0, 9), os.read(pipe, 9))"
    )
    done = subprocess.run([sys.executable, "-c", script], input="parent", capture_output=True, text=True)
    assert done.stdout.split() == ["b''", "b'parent'"]
