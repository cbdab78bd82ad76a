"""Keeps our dependencies from reporting usage to their vendors."""

import os

SWITCHES = {
    "OPENVINO_TELEMETRY_OPTOUT": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_UPDATE_CHECK": "1",
    "RAY_USAGE_STATS_ENABLED": "0",
}


def switch_off_usage_reports() -> None:
    """This must run before the libraries are imported: OpenVINO reports the import itself."""
    os.environ.update(SWITCHES)
