"""Long files in a job: resuming, progress and sharing."""

import json
import signal

import pytest
from PIL import Image

from ocrcli.batch.destinations import NamedFile
from ocrcli.batch.finding import Input
from ocrcli.batch.worker import Worker
from ocrcli.inputs.options import DEFAULTS
from ocrcli.models.choice import ModelChoice
from ocrcli.outputs import Format
from ocrcli.outputs.named_output import NamedOutput
from ocrcli.plugin import Task
from support import ocr, start, texts, wait_for


def long_file(path, count):
    first, *rest = (Image.new("L", (16, 16), 20 + number) for number in range(count))
    first.save(path, save_all=True, append_images=rest)
    return path


# Notes each page that is read, and stalls at the seventh.
WATCHED = """
import os, time
from ocrcli.reading.executor import InProcess
read = InProcess.read_page
def watched(self, image, *more):
    print("reading", image.index, flush=True)
    time.sleep(999 * (image.index == 6 and "STALL" in os.environ))
    return read(self, image, *more)
InProcess.read_page = watched
"""


@pytest.mark.parametrize("output", ["out/", "out.json"])
def test_a_killed_job_goes_on_from_its_page(output, tmp_path):
    command = "spot", long_file(tmp_path / "a.tif", 10), "-o", output, "-m", "shade", "--threads", 1
    job = start(*command, before=WATCHED, env={"STALL": 1}, cwd=tmp_path)
    wait_for(lambda: len(list(tmp_path.rglob("[0-9].json"))) == 6)
    job.send_signal(signal.SIGKILL)
    job.communicate()
    run = ocr(*command, before=WATCHED, cwd=tmp_path)
    assert [line for line in run.stderr.splitlines() if "reading" in line] == [
        f"reading {n}" for n in range(6, 10)
    ]
    result = json.loads((tmp_path / output.replace("/", "/a.tif.json")).read_text())
    assert [texts(page) for page in result["pages"]] == [[f"shade {20 + number}"] for number in range(10)]
    assert not list(tmp_path.rglob("[0-9].json"))


def test_progress_counts_pages(tmp_path):
    often = "import ocrcli.cli.progress as p; p.LOG_SECONDS = 0.05" + WATCHED
    job = start("spot", long_file(tmp_path / "a.tif", 12), "-m", "shade", before=often, env={"STALL": 1})
    assert any("0/1 files, page 7/12" in line for line in job.stderr)
    job.kill()
    job.communicate()


def test_ray_shares_a_long_file_among_its_workers(tmp_path):
    env = {"SHADE_SECONDS": 0.4, "SHADE_LOADS": tmp_path / "loads", "RAY_OVERRIDE_RESOURCES": '{"CPU": 2}'}
    ocr(long_file(tmp_path / "a.tif", 40), "-o", tmp_path / "a.txt", "-m", "shade", "--ray", "local", env=env)
    assert (tmp_path / "a.txt").read_text().split("\f") == [f"shade {20 + n}\n" for n in range(40)]
    assert len(set((tmp_path / "loads").read_text().split())) == 2


def test_a_small_share_of_a_long_file_is_kept_for_the_worker_that_writes(tmp_path):
    item = Input("a.tif", str(long_file(tmp_path / "a.tif", 12)), "a.tif")
    model = ModelChoice("dbnet:mini", Task.DETECT, device="cpu", threads=1).resolve(print, print)
    output = NamedFile(NamedOutput(tmp_path / "a.json", Format.JSON, {}), {Format.JSON: ".json"})
    worker = Worker(model, DEFAULTS, output, files=1)
    assert worker.process(item, sharing=True).to_share == list(range(12))
    assert not worker.read_ahead(item, [0, 1, 2]).error
    assert worker.process(item, sharing=True).to_share == list(range(3, 12))
    assert not (tmp_path / "a.json").exists()
