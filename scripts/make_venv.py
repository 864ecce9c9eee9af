"""Make `.venv` with this Python unless it fits already, or refuse a Python that we do not support.

It keeps to the syntax of Python 3.6, so that an old Python gets the message too.
"""

import platform
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"


def supported_versions() -> "list[str]":
    """The versions that `requires-python` allows, oldest first."""
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    [(oldest, beyond)] = re.findall(r'requires-python = ">=3\.(\d+),<3\.(\d+)"', project)
    return [f"3.{minor}" for minor in range(int(oldest), int(beyond))]


def main() -> None:
    version, supported = sysconfig.get_python_version(), supported_versions()
    # Our dependencies have no wheels for another implementation or for a free-threaded build.
    free_threaded = sysconfig.get_config_var("Py_GIL_DISABLED")
    kind = "free-threaded CPython" if free_threaded else platform.python_implementation()
    if kind != "CPython" or version not in supported:
        sys.exit(
            f"Vivavoce runs on CPython {supported[0]} to {supported[-1]}, and {sys.executable} is "
            f"{kind} {platform.python_version()}. Name another, as in: "
            f"make demo PYTHON=python{supported[-1]}"
        )
    needed = ("bin/python", "bin/uv", f"lib/python{version}")
    if not all((VENV / path).exists() for path in needed):
        print(f"Making {VENV} with Python {platform.python_version()}", flush=True)
        venv.create(VENV, clear=True, symlinks=True, with_pip=True)
        sys.exit(subprocess.call([VENV / "bin/python", "-m", "pip", "install", "--quiet", "uv"]))


if __name__ == "__main__":
    main()
