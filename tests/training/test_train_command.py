"""`ocr train` as a user runs it."""

import json
import signal
import socket
import subprocess
import sys

import pytest
import safetensors.torch
import torch
from PIL import Image

from support import environment, ocr, start

SMALL = ("--set", "crop=96", "--set", "heights=[16, 30]", "--set", "batch=2")
QUICK = ("--recipe", "mini", *SMALL, "--set", "strips=1")
NATIVE_SIZE = ("--set", "min_size=96", "--set", "zooms=[1]")


def weights_in(folder):
    return safetensors.torch.load_file(folder / "model.safetensors")


def history_in(folder):
    return [json.loads(line) for line in (folder / "history.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    ("plugin", "options"),
    [
        ("dbnet", ("--steps", 560, "--set", "strips=1", "--set", "zoom=0.75", "--set", "tallest=160")),
        ("abcnetv2", ("--steps", 450, "--set", "jitter=0", "--set", "reader_words=4", *NATIVE_SIZE)),
    ],
)
def test_a_new_network_learns_a_few_images(plugin, options, labelled, tmp_path):
    run = ocr(
        "train",
        labelled,
        "-m",
        plugin,
        "--recipe",
        "mini",
        "--synthetic",
        0,
        *SMALL,
        *options,
        "--threads",
        1,
        "-o",
        tmp_path,
    )
    assert "the scores will be on the training images" in run.stderr
    report = json.loads(ocr("eval", labelled, "-m", plugin, "--weights", tmp_path, "--json").stdout)
    assert report["model"] == f"{plugin}:trained"
    assert report["spot"]["hmean"] == history_in(tmp_path)[-1]["spot"] == 100
    assert Image.open(tmp_path / "curves.png").size == (1200, 400)


def test_an_interrupted_run_resumes_to_the_same_weights(labelled, tmp_path):
    arguments = ("train", labelled, *QUICK, "--steps", 30, "--threads", 1, "-o")
    ocr(*arguments, tmp_path / "whole")
    chatty = "import ocrcli.cli.training_progress as p; p.LOG_SECONDS = 0"
    broken = start(*arguments, tmp_path / "broken", before=chatty)
    next(line for line in broken.stderr if line.startswith("step 3/"))
    broken.send_signal(signal.SIGINT)
    broken.communicate()
    assert broken.returncode == 130
    assert "differs in: plan.seed" in ocr(*arguments, tmp_path / "broken", "--seed", 1, code=2).stderr
    assert "Resuming after step" in ocr(*arguments, tmp_path / "broken").stderr
    torch.testing.assert_close(
        weights_in(tmp_path / "broken"), weights_in(tmp_path / "whole"), rtol=0, atol=0
    )


def test_torchrun_shares_the_work_between_processes(labelled, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
    ]
    train = ["train", labelled, "-m", "abcnetv2", "--recipe", "mini", *SMALL, *NATIVE_SIZE, "--steps", "12"]
    attention = ["--set", "decoder=attention", "--set", "auxiliary_ctc=true", "--set", "pooler=roi_align"]
    run = subprocess.run(
        [
            *torchrun,
            f"--master-port={port}",
            "-m",
            "ocrcli",
            *train,
            *attention,
            "--synthetic=0",
            "-o",
            tmp_path,
        ],
        env=environment({"GLOO_SOCKET_IFNAME": "lo"}),
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert run.returncode == 0, run.stderr
    assert run.stderr.count("Done:") == 1
    first, *_, last, _ = history_in(tmp_path)
    assert all(last[name] < first[name] for name in ("recognition", "ctc", "class"))
