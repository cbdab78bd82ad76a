import json
import re
import socket

import pytest

from fakes.fake_plugins import PINNED_BYTES
from hub_server import serving
from ocrcli.files import sha256_of
from ocrcli.models import zoo
from support import EXPECTED, INPUTS, SIGN, ocr, shared, start

NO_WAITING = "import time; time.sleep = lambda seconds: None"


@pytest.fixture
def hub(tmp_path):
    with serving({"finder.bin": PINNED_BYTES, "reader.bin": PINNED_BYTES}) as hub:
        hub.env = {
            "HF_ENDPOINT": hub.url,
            "HF_HUB_OFFLINE": None,
            "HF_HOME": tmp_path / "hub",
            "OCR_CACHE_DIR": tmp_path / "cache",
            "OCR_MODEL": "pinned",
        }
        yield hub


def downloads(hub):
    return [path.rpartition("/")[2] for method, path, _ in hub.requests if method == "GET"]


def test_files_are_fetched_when_needed_and_then_never_asked_for(hub):
    assert "Mind the terms" in ocr("detect", SIGN, env=hub.env).stderr
    assert {path for _, path, _ in hub.requests} == {f"/maker/model/resolve/{'a' * 40}/finder.bin"}
    assert not json.loads(ocr("models", "show", "pinned", "--json", env=hub.env).stdout)["downloaded"]
    ocr("spot", SIGN, env=hub.env)
    assert json.loads(ocr("models", "show", "pinned", "--json", env=hub.env).stdout)["downloaded"]
    hub.requests.clear()
    assert not ocr("spot", SIGN, env=hub.env).stderr
    assert not hub.requests


def test_pull_to_makes_a_weights_dir_for_an_offline_machine(hub, tmp_path):
    ocr("models", "pull", "pinned", "--to", tmp_path / "w", env=hub.env)
    assert (tmp_path / "w/maker/model/reader.bin").read_bytes() == PINNED_BYTES
    assert not (tmp_path / "w/maker/model/reader.bin").is_symlink()
    ocr("spot", SIGN, "-m", "pinned", "--weights-dir", tmp_path / "w")


def test_a_weights_dir_is_used_as_it_is_and_completed_from_the_hub(hub, tmp_path):
    (tmp_path / "w/maker/model").mkdir(parents=True)
    (tmp_path / "w/maker/model/finder.bin").write_bytes(b"my own")
    ocr("spot", SIGN, "--weights-dir", tmp_path / "w", env=hub.env)
    assert downloads(hub) == ["reader.bin"]


@pytest.mark.parametrize(
    ("damage", "message"), [(lambda data: data[::-1], "SHA-256 differs"), (lambda data: b"", "Can't fetch")]
)
def test_a_corrupt_or_cut_off_download_is_refused_and_not_kept(hub, damage, message):
    hub.damage = damage
    assert message in ocr("detect", SIGN, env=hub.env, before=NO_WAITING, code=3).stderr
    hub.damage = lambda data: data
    assert "Fetching" in ocr("detect", SIGN, env=hub.env).stderr


def test_a_cached_file_that_went_bad_is_fetched_again(hub, tmp_path):
    ocr("detect", SIGN, env=hub.env)
    cached = next((tmp_path / "hub").rglob("finder.bin"))
    cached.resolve().chmod(0o644)
    cached.write_bytes(PINNED_BYTES[::-1])
    ocr("detect", SIGN, env=hub.env)
    assert cached.read_bytes() == PINNED_BYTES


@pytest.mark.parametrize("status", [403, 404])
def test_a_refusal_gives_its_reason_and_the_ways_out(hub, status):
    hub.status = status
    run = ocr("spot", SIGN, env=hub.env, code=3)
    assert f"it answered {status}" in run.stderr
    assert "--weights-dir" in run.stderr
    assert "-m dbnet:mini" in ocr("spot", SIGN, "-m", "dbnet:small", code=3).stderr
    assert len(hub.requests) == 1
    assert not run.stdout


@pytest.mark.parametrize("faults", [[429], [503, 502, 503], [0, 503], [0, 0, 429], [0, 0, 503], [6]])
def test_passing_faults_are_ridden_out(hub, faults):
    hub.faults = list(faults)
    ocr("detect", SIGN, env=hub.env | {"HF_HUB_ETAG_TIMEOUT": None}, before=NO_WAITING)
    assert not hub.faults


def test_a_lasting_fault_ends_with_its_reason(hub):
    hub.status = 503
    assert "it answered 503" in ocr("detect", SIGN, env=hub.env, before=NO_WAITING, code=3).stderr


def test_the_hubs_timeout_setting_applies(hub):
    hub.faults = [4]
    assert "timed out" in ocr("detect", SIGN, env=hub.env | {"HF_HUB_ETAG_TIMEOUT": 1}, code=3).stderr


def test_a_connection_that_never_comes_is_given_up(hub):
    stuck = """
import socket, threading, ocrcli.weights.download as download
download.CONNECT_SECONDS = 0.2
socket.getaddrinfo = lambda *_, **__: threading.Event().wait()
"""
    assert "no connection within" in ocr("detect", SIGN, env=hub.env, before=stuck, code=3).stderr


def test_offline_mode_asks_nobody(hub):
    assert "HF_HUB_OFFLINE is set" in ocr("spot", SIGN, env=hub.env | {"HF_HUB_OFFLINE": 1}, code=3).stderr
    assert not hub.requests


def test_a_dead_server(hub):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        env = hub.env | {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        assert "refused" in ocr("spot", SIGN, env=env, code=3).stderr


def test_two_processes_share_one_download(hub):
    hub.delay = 1
    runs = [start("detect", SIGN, "-o", "-", env=hub.env, stdout=-1) for _ in range(2)]
    assert [json.loads(run.communicate()[0])["model"] for run in runs] == ["pinned:a"] * 2
    assert downloads(hub) == ["finder.bin"]


def test_a_file_pinned_by_url(hub):
    env = hub.env | {"READER_URL": f"{hub.url}/elsewhere/reader.bin"}
    ocr("spot", SIGN, env=env)
    assert hub.requests[-1][:2] == ("GET", "/elsewhere/reader.bin")
    ocr("spot", SIGN, env=env | {"HF_HUB_OFFLINE": 1})


def test_the_genuine_tiny_detector_under_its_real_pin(hub):
    hub.files = {path.name: path.read_bytes() for path in shared("hub/PP-OCRv6_tiny_det_onnx").iterdir()}
    document = json.loads(ocr("detect", INPUTS / "plain.png", "-m", "dbnet:tiny", env=hub.env).stdout)
    assert len(document["pages"][0]["regions"]) == 3


@pytest.mark.parametrize("variant", ["tiny", "small", "medium"])
def test_pins_match_the_published_settings_files(variant):
    for file in zoo.find(f"dbnet:{variant}").variant.files.values():
        if file.path.endswith(".yml"):
            path = shared(f"hub/{file.name.removeprefix('PaddlePaddle/')}")
            assert (sha256_of(path), path.stat().st_size) == (file.sha256, file.size)


def test_every_pin_is_complete():
    for catalog in (zoo.load_plugin(name).catalog for name in ("dbnet", "abcnetv2")):
        for entry in (*catalog.variants.values(), *catalog.scripts.values()):
            assert entry.files
            for file in entry.files.values():
                assert re.fullmatch("[0-9a-f]{64}", file.sha256)
                assert file.built_in or re.fullmatch("[0-9a-f]{40}", file.revision)


@pytest.mark.parametrize(
    ("lang", "repo"),
    [
        ("ko", "korean_"),
        ("ru_RU", "eslav_"),
        ("Cyrillic", "cyrillic_"),
        ("ar", "arabic_"),
        ("hi", "devanagari_"),
        ("th", "th_"),
        ("el", "el_"),
        ("ta", "ta_"),
        ("te", "te_"),
        ("zh-CN", "PP-OCRv6_small_rec"),
    ],
)
def test_lang_swaps_the_recogniser_only(lang, repo):
    files = zoo.find("dbnet", lang).variant.files
    assert files["recogniser.onnx"].repo == files["recogniser.yml"].repo
    assert files["recogniser.onnx"].repo.startswith(f"PaddlePaddle/{repo}")
    assert files["detector.onnx"].repo == "PaddlePaddle/PP-OCRv6_small_det_onnx"


@pytest.mark.hub
def test_the_default_model_from_the_real_hub(tmp_path):
    run = ocr("spot", INPUTS / "plain.png", "-f", "text", env={"HF_HUB_OFFLINE": None, "HF_HOME": tmp_path})
    assert run.stdout.splitlines() == EXPECTED["plain.png"]["pages"][0]
