"""Folder jobs, as real processes."""

import errno
import json
import os
import shutil
import signal
import subprocess

import psutil
import pytest

from ocrcli.batch.finding import Finder, Input, name_roots
from support import INPUTS, is_alive, ocr, shade, start, wait_for

BOTH = ("-m", "shade", "-f", "json", "-f", "text")


def results(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".ocr" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.fixture
def scans(tmp_path):
    for value in range(40):
        shade(tmp_path / f"scans/{value % 3}/{value}.png", value)
    return tmp_path / "scans"


@pytest.fixture
def clean(scans, tmp_path):
    ocr("spot", scans, *BOTH, "-o", tmp_path / "clean")
    return results(tmp_path / "clean")


def test_the_tree_is_mirrored_and_the_model_loads_once(scans, tmp_path):
    env = {"SHADE_LOADS": tmp_path / "loads"}
    assert "40 done, 0 skipped, 0 failed" in ocr("spot", scans, *BOTH, "-o", tmp_path / "out", env=env).stderr
    assert (tmp_path / "out/1/7.png.txt").read_text() == "shade 7\n"
    assert len(results(tmp_path / "out")) == 80
    assert "0 done, 40 skipped" in ocr("spot", ".", *BOTH, "-o", "../out", env=env, cwd=scans).stderr
    assert len((tmp_path / "loads").read_text().split()) == 1


def test_standard_output_keeps_the_order(scans):
    sources = [json.loads(line)["source"] for line in ocr("spot", scans, "-m", "shade").stdout.splitlines()]
    assert sources == [
        str(scans / f"{folder}/{value}.png") for folder in range(3) for value in range(folder, 40, 3)
    ]


def test_killing_and_rerunning_gives_what_one_clean_run_gives(scans, clean, tmp_path):
    out = tmp_path / "out"
    for count in (0, 1, 9, 30, 55):
        run = start("spot", scans, *BOTH, "-o", out, env={"SHADE_SECONDS": 0.05})
        wait_for(lambda count=count: out.exists() and len(list(out.glob("?/*"))) >= count)
        children = psutil.Process(run.pid).children()
        run.kill()
        run.communicate()
        assert results(out).items() <= clean.items()
        wait_for(lambda children=children: not any(map(is_alive, children)))
    assert " 0 skipped" not in ocr("spot", scans, *BOTH, "-o", out).stderr
    assert results(out) == clean
    assert not any((out / ".ocr/runs").iterdir())


def test_only_what_is_stale_is_redone(scans, clean, tmp_path):
    out = tmp_path / "clean"
    changed = scans / "0/3.png"
    before = changed.stat()
    shade(changed, 4)
    assert changed.stat().st_size == before.st_size
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    (scans / "0/6.png").touch()
    (out / "1/1.png.txt").unlink()
    (out / "2/2.png.json").unlink()
    preview = ocr("spot", scans, *BOTH, "-o", out, "--dry-run")
    assert preview.stdout.split() == [str(scans / name) for name in ("0/3.png", "1/1.png", "2/2.png")]
    assert not (out / "1/1.png.txt").exists()
    assert "3 done, 37 skipped" in ocr("spot", scans, *BOTH, "-o", out).stderr
    assert {name for name, data in results(out).items() if data != clean[name]} == {
        "0/3.png.json",
        "0/3.png.txt",
    }


@pytest.mark.parametrize(
    "change", [["--force"], ["-m", "shade:b"], ["--precision", "f32"], ["-f", "tsv"], ["--dpi", 90]]
)
def test_other_settings_redo_everything(scans, clean, change, tmp_path):
    assert "40 done" in ocr("spot", scans, *BOTH, "-o", tmp_path / "clean", *change).stderr


def test_other_weights_redo_everything(scans, tmp_path):
    for content in "ab":
        (tmp_path / "w").write_text(content)
        assert (
            "40 done"
            in ocr("detect", scans, "-m", "pinned", "--weights", tmp_path / "w", "-o", tmp_path / "o").stderr
        )


def test_a_copied_job_is_still_finished(scans, clean, tmp_path):
    for name in ("scans", "clean"):
        shutil.copytree(tmp_path / name, tmp_path / "copy" / name, copy_function=shutil.copy)
    assert "40 skipped" in ocr("spot", "scans", *BOTH, "-o", "clean", cwd=tmp_path / "copy").stderr


def test_names_never_collide(tmp_path):
    for value, name in enumerate(["x/scans/a.png", "x/scans/a.jpg", "y/scans/a.png", "z/a.png"]):
        shade(tmp_path / name, value)
    ocr(
        "spot",
        "x/scans",
        "y/scans",
        "z/a.png",
        "x/scans/a.png",
        "-m",
        "shade",
        "-f",
        "text",
        "-o",
        "out",
        cwd=tmp_path,
    )
    assert results(tmp_path / "out") == {
        "x/scans/a.png.txt": b"shade 0\n",
        "x/scans/a.jpg.txt": b"shade 1\n",
        "y/scans/a.png.txt": b"shade 2\n",
        "a.png.txt": b"shade 3\n",
    }


@pytest.mark.parametrize("out", ["in", "in/out"])
def test_our_own_results_are_not_inputs(out, tmp_path):
    shade(tmp_path / "in/a.png", 1)
    shutil.copy(INPUTS / "g4_three_pages.tif", tmp_path / "in")
    arguments = "spot", "in", "-m", "shade", "-f", "image", "-f", "pdf", "-o", out
    assert "2 done" in ocr(*arguments, cwd=tmp_path).stderr
    assert ocr(*arguments, cwd=tmp_path).stderr == "0 done, 2 skipped, 0 failed\n"
    assert len(results(tmp_path / "in")) == 2 + 2 + 4


def test_the_users_own_files_are_not_overwritten(tmp_path):
    shade(tmp_path / "a.png", 1)
    mine = shade(tmp_path / "a.png.jpg", 2).read_bytes()
    (tmp_path / "a.png.txt").write_text("my caption")
    assert (
        "would overwrite"
        in ocr("spot", tmp_path, "-m", "shade", "-f", "image", "-o", tmp_path, "--force", code=1).stderr
    )
    assert (
        "didn't write it" in ocr("spot", tmp_path, "-m", "shade", "-f", "text", "-o", tmp_path, code=1).stderr
    )
    assert ((tmp_path / "a.png.jpg").read_bytes(), (tmp_path / "a.png.txt").read_text()) == (
        mine,
        "my caption",
    )


def test_what_is_not_an_input_is_passed_over_and_counted(tmp_path):
    for name in (
        "in/A.PNG",
        "in/no suffix",
        "in/.hidden.png",
        "in/.git/a.png",
        "in/drafts/a.png",
        "elsewhere/b.png",
    ):
        shade(tmp_path / name, 1)
    (tmp_path / "in/notes.txt").write_text("notes")
    os.mkfifo(tmp_path / "in/pipe")
    for name, target in (("loop", "."), ("up", ".."), ("linked", "../elsewhere")):
        (tmp_path / "in" / name).symlink_to(target)
    run = ocr("spot", "in", "-m", "shade", "-o", "out", "--exclude", "drafts", cwd=tmp_path)
    assert results(tmp_path / "out").keys() == {"A.PNG.json", "no suffix.json", "linked/b.png.json"}
    assert "2 hidden, 1 filtered out, 2 repeated, 2 not an image or PDF" in run.stderr
    assert (
        ocr("spot", "in", "--dry-run", "--include", "*.png", "--exclude", "linked/*", cwd=tmp_path).stdout
        == "in/A.PNG\nin/drafts/a.png\n"
    )


def test_an_unreadable_folder_is_a_failure(scans, monkeypatch):
    scandir = os.scandir

    def guarded(path):
        if path.endswith("/1"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)  # permissions don't bind root, who may be running the tests
    found = [item for item in Finder(name_roots([str(scans)])) if isinstance(item, Input)]
    assert [(item.name, item.error.message) for item in found if item.error] == [
        ("1", "It can't be listed: Permission denied.")
    ]
    assert len(found) == 28


def test_failures_are_kept_in_a_file_until_they_are_mended(scans, tmp_path):
    (scans / "bad.png").write_bytes(b"")
    shade(scans / f"{'n' * 251}.png", 1)
    assert "40 done, 0 skipped, 2 failed" in ocr("spot", scans, *BOTH, "-o", tmp_path / "out", code=1).stderr
    log = (tmp_path / "out/ocr-failures.log").read_text()
    assert "bad.png: It is empty" in log
    assert "too long" in log
    shade(scans / "bad.png", 1)
    assert (
        "1 done, 40 skipped" in ocr("spot", scans, *BOTH, "-o", tmp_path / "out", "--exclude", "nn*").stderr
    )
    assert not (tmp_path / "out/ocr-failures.log").exists()


def test_a_full_disk_stops_the_job_and_damages_nothing(scans, clean, tmp_path):
    filling = """
import errno, itertools, os
writes = itertools.count()
def fsync(file):
    if next(writes) > 20:
        os.ftruncate(file, 3)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
os.fsync = fsync
"""
    run = ocr("spot", scans, *BOTH, "-o", tmp_path / "out", before=filling, code=1)
    assert run.stderr.count("No space left on device") == 1
    assert 0 < len(results(tmp_path / "out")) < 40
    assert results(tmp_path / "out").items() < clean.items()


def test_ctrl_c_does_not_wait_for_the_page(scans, tmp_path):
    run = start(
        "spot",
        scans,
        *BOTH,
        "-o",
        tmp_path / "out",
        env={"SHADE_SECONDS": 3600, "SHADE_LOADS": tmp_path / "loads"},
    )
    wait_for((tmp_path / "loads").exists)
    run.send_signal(signal.SIGINT)
    assert "Traceback" not in run.communicate(timeout=120)[1]
    assert run.returncode == 130


def test_a_closed_pipe_ends_quietly(scans):
    run = start("spot", scans, "-m", "shade", env={"SHADE_SECONDS": 0.05}, stdout=subprocess.PIPE)
    run.stdout.readline()
    run.stdout.close()
    assert (run.stderr.read(), run.wait()) == ("", 141)


def test_two_runs_on_one_folder(scans, clean, tmp_path):
    runs = [
        start("spot", scans, *BOTH, "-o", tmp_path / "out", env={"SHADE_SECONDS": 0.02}) for _ in range(2)
    ]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0]
    assert results(tmp_path / "out") == clean
    assert "40 skipped" in ocr("spot", scans, *BOTH, "-o", tmp_path / "out").stderr


def test_a_local_ray_that_loses_a_worker_loses_nothing(scans, clean, tmp_path):
    loads, out = tmp_path / "loads", tmp_path / "out"
    env = {"SHADE_SECONDS": 0.3, "SHADE_LOADS": loads, "RAY_OVERRIDE_RESOURCES": '{"CPU": 2}'}
    run = start("spot", scans, *BOTH, "-o", out, "--ray", "local", env=env)
    wait_for(
        lambda: (
            run.poll() is not None
            or (len(list(out.glob("?/*"))) >= 8 and len(loads.read_text().split()) == 2)
        )
    )
    assert run.poll() is None, run.communicate()[1]
    family = [psutil.Process(run.pid), *psutil.Process(run.pid).children(recursive=True)]
    addresses = {
        end.ip for p in family for c in p.net_connections("tcp") for end in (c.laddr, c.raddr) if end
    }
    commands = [" ".join(process.cmdline()[:3]) for process in family]
    os.kill(int(loads.read_text().split()[0]), signal.SIGKILL)
    assert "40 done, 0 skipped, 0 failed" in run.communicate(timeout=240)[1]
    assert results(out) == clean
    assert {address.removeprefix("::ffff:") for address in addresses} <= {"127.0.0.1", "::1"}
    assert not any(command.endswith("dashboard.py") for command in commands)
    assert len(loads.read_text().split()) <= 3
