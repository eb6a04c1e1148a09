import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from labconsole import paths
from labconsole.games.big_five import ITEMS
from labconsole.models import client
from labconsole.runs.database import Database
from support.model_server import ModelServer
from support.shell import Shell

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
USER_CACHE = paths.cache_folder()


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more worker than cores, since many tests wait on a timer or a server."""
    return (yield) + 1


@pytest.fixture(autouse=True, scope="session")
def children_hear_signals():
    """Under `nohup` or `&`, children inherit ignored signals. They do not inherit a handler."""
    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGHUP") and signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler if number.name == "SIGINT" else lambda *_: None)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has its own folders, and no key."""
    for name in list(os.environ):
        if name.endswith("_API_KEY") or name.startswith(("LABCONSOLE_", "OPENAI_", "AZURE_OPENAI", "NO_COLOR")):
            monkeypatch.delenv(name)
    for folder in ("CONFIG", "DATA", "CACHE"):
        monkeypatch.setenv(f"LABCONSOLE_{folder}", str(tmp_path / folder.lower()))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(client, "FIRST_WAIT", 0.01)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def server():
    running = ModelServer()
    yield running
    running.close()


@pytest.fixture
def cli(capsys):
    return Shell(capsys)


@pytest.fixture
def database():
    with Database(paths.default_database()) as opened:
        yield opened


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return written


@pytest.fixture
def hosted(server, write, monkeypatch):
    """Points every bundled provider at the loopback server."""
    providers = ("openai", "anthropic", "gemini", "deepseek", "openrouter", "ollama", "llamacpp")
    write("config/hosted.toml", "".join(f'[provider.{name}]\nbase_url = "{server.url}"\n' for name in providers))
    for name in providers:
        monkeypatch.setenv(f"{name.upper()}_API_KEY", "made-up-key")
    return server


@pytest.fixture
def items(write):
    return write("items.tsv", "".join(f"{item}\tMade-up statement {item}.\n" for item in ITEMS))


@pytest.fixture
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the raw public data in ../shared")
    return folder


@pytest.fixture
def small_model():
    found = list(USER_CACHE.glob("models/*SmolLM2-135M-Instruct/*.gguf"))
    if not found:
        pytest.skip("needs the 135M model: make test-model")
    return f"local:{found[0]}"
