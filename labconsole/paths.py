"""Where things live on disk."""

import os
from pathlib import Path

import platformdirs

APP = "labconsole"


def bundled(folder: str) -> Path:
    """`presets` or `human_data`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    installed = package / "bundled" / folder
    return installed if installed.is_dir() else package.parent / folder


def _chosen(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()


def config_folder() -> Path:
    return _chosen("LABCONSOLE_CONFIG", platformdirs.user_config_path(APP, appauthor=False))


def data_folder() -> Path:
    return _chosen("LABCONSOLE_DATA", platformdirs.user_data_path(APP, appauthor=False))


def cache_folder() -> Path:
    return _chosen("LABCONSOLE_CACHE", platformdirs.user_cache_path(APP, appauthor=False))


def default_database() -> Path:
    return _chosen("LABCONSOLE_DB", data_folder() / "labconsole.db")
