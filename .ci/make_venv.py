"""Give .venv the Python that runs this, or say why that one cannot work."""

import platform
import sys
import venv
from pathlib import Path

PYTHONS = (3, 11), (3, 12), (3, 13)  # gensim has no build for later ones


def problem(python: tuple, system: str, machine: str, mac_version: str) -> str:
    if python not in PYTHONS:
        return "recbook needs Python 3.11, 3.12 or 3.13. Try: make PYTHON=python3.11"
    if system == "Darwin":
        if machine != "arm64" or int(mac_version.split(".")[0]) < 14:
            return "The pinned torch needs macOS 14 or later on Apple silicon."
    elif system != "Linux" or machine not in ("x86_64", "aarch64"):
        return "recbook needs 64-bit Linux or macOS. On Windows, use WSL."
    return ""


if __name__ == "__main__":
    why = problem(
        sys.version_info[:2], platform.system(), platform.machine(), platform.mac_ver()[0]
    )
    if why:
        sys.exit(why)
    settings, version = Path(".venv/pyvenv.cfg"), f"version = {platform.python_version()}\n"
    whole = (
        settings.is_file() and Path(".venv/bin/python").exists() and Path(".venv/bin/pip").exists()
    )
    if not (whole and version in settings.read_text()):
        venv.create(".venv", clear=True, symlinks=True, with_pip=True)
