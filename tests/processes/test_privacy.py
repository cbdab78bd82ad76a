import subprocess
import sys

from support import SIGN, environment

# Stops any attempt before it leaves the process, and leaves a mark even if a library hides the error.
WATCH = """
import sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto", "urllib.Request", "os.fork"):
        print("NETWORK", event, file=sys.stderr)
        raise OSError("no network in this test")
sys.addaudithook(watch)
"""
UNSET = dict.fromkeys(
    ["CI", "DO_NOT_TRACK", "HF_HUB_OFFLINE", "OPENVINO_TELEMETRY_OPTOUT", "HF_HUB_DISABLE_TELEMETRY"]
)


def test_reading_opens_no_connection_and_stores_no_identifier(weights_dir, tmp_path):
    # Through the API, where OpenVINO is imported whole.
    code = f"{WATCH}\nimport ocrcli; ocrcli.load(weights_dir={str(weights_dir)!r}).spot({str(SIGN)!r})"
    env = environment(UNSET | {"HOME": tmp_path})
    run = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=True)
    assert "NETWORK" not in run.stderr
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_importing_us_switches_each_library_off():
    code = """
import os, ocrcli
from huggingface_hub import constants
from ray._common.usage.usage_lib import usage_stats_enabled
print(constants.HF_HUB_DISABLE_TELEMETRY, usage_stats_enabled(), os.environ["ORT_DISABLE_TELEMETRY"])
"""
    env = environment(UNSET | {"RAY_USAGE_STATS_ENABLED": 1, "ORT_DISABLE_TELEMETRY": None})
    assert subprocess.check_output([sys.executable, "-c", code], env=env, text=True).split() == [
        "True",
        "False",
        "1",
    ]
