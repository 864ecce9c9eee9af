import subprocess
import sys
from pathlib import Path

PROGRAM = """
import logging, os, structlog
from vivavoce_common.telemetry.logs import configure_logging
configure_logging("test", "info")
for _ in range(200):
    structlog.get_logger().info("ours")
    logging.warning("a library's")
os._exit(7)
"""


def test_work_goes_on_when_the_log_is_on_a_full_disk():
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run([sys.executable, "-c", PROGRAM], stdout=full, stderr=full)
    assert ended.returncode == 7
