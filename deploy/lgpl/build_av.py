"""Install PyAV into a virtual environment, built against an FFmpeg that has no GPL code.

    python build_av.py VENV FFMPEG_PREFIX LOCK_FILE

It needs py-rattler, a C compiler and pkg-config. FFmpeg is conda-forge's LGPL build, and must stay
in FFMPEG_PREFIX, where PyAV loads it from.
"""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import rattler

FFMPEG = "ffmpeg 8.* lgpl_*"
"""The version that PyAV 18 is written for, which is the lock's PyAV on Python 3.11."""


async def install_ffmpeg(prefix: Path) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [FFMPEG], virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False)


def main() -> None:
    venv, prefix, lock = (Path(argument).absolute() for argument in sys.argv[1:])
    asyncio.run(install_ffmpeg(prefix))
    linking = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LDFLAGS": f"-Wl,-rpath,{prefix}/lib"}
    pip = [venv / "bin/python", "-m", "pip", "install", "--no-cache-dir", "--force-reinstall"]
    subprocess.run([*pip, "--no-binary=av", "-c", lock, "av"], env=os.environ | linking, check=True)


if __name__ == "__main__":
    main()
