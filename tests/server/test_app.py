"""`ocr serve`, as a client sees it. The `shade` plugin reads a page as its grey level."""

import http.client
import json
import select
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from io import BytesIO

import httpx2 as httpx
import psutil
import pytest
from PIL import Image
from shades import HELD, tiff

from ocrcli.server import uploads
from support import INPUTS, ROOT, is_alive, locked, ocr, serving, shade, texts, wait_for

SMALL_LIMITS = """
from ocrcli.server import admission, readers, uploads
admission.MAX_WAITING, readers.MAX_REQUEST_PAGES, uploads.MAX_BYTES = 1, 20, 50_000
"""


@pytest.fixture(scope="module")
def client():
    with serving("-m", "shade") as (url, _), httpx.Client(base_url=url, timeout=60) as client:
        yield client


@pytest.mark.parametrize("format", ["json", "txt", "markdown", "tsv", "hocr", "pdf", "image"])
def test_the_answer_is_what_the_command_writes(client, format, tmp_path):
    data = shade(tmp_path / "a.png", 40).read_bytes()
    written = ocr("spot", "-", "-m", "shade", "-f", format, input=data, text=False).stdout
    assert client.post("/v1/spot", params={"format": format}, content=data).content == written


@pytest.mark.parametrize("revision", [4, 6])
@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_password_need_not_be_ascii(client, encoding, revision, tmp_path):
    data = locked(tmp_path / "a.pdf", "Müller", revision).read_bytes()
    answer = client.post(
        "/v1/spot?format=pdf", content=data, headers={"OCR-Password": "Müller".encode(encoding)}
    )
    assert (answer.status_code, answer.content[:5]) == (200, b"%PDF-")


def test_a_form_names_its_file_and_options_apply(client):
    answer = client.post(
        "/v1/spot?pages=2&lang=rus+eng", files={"file": ("/etc/passwd", tiff(*[41] * 3))}
    ).json()
    assert (answer["source"], [(each["index"], texts(each)) for each in answer["pages"]]) == (
        "/etc/passwd",
        [(1, ["shade 41"])],
    )
    assert "text" not in client.post("/v1/detect", content=tiff(41)).json()["pages"][0]["regions"][0]


@pytest.mark.parametrize(
    ("path", "options", "status", "cause"),
    [
        ("/v1/spot", {"content": b""}, 422, "empty"),
        ("/v1/spot", {"content": str(INPUTS / "plain.png").encode()}, 422, "not an image"),
        ("/v1/spot", {"content": (INPUTS / "bad_truncated.jpg").read_bytes()}, 422, "cut off"),
        ("/v1/spot", {"content": (INPUTS / "bad_password.pdf").read_bytes()}, 422, "header OCR-Password"),
        ("/v1/spot", {"files": {"other": b"x"}}, 400, "field `file`"),
        (
            "/v1/spot",
            {"content": b"x", "headers": {"content-type": "multipart/form-data; boundary=b"}},
            400,
            "",
        ),
        ("/v1/spot?format=docx", {}, 400, "no format 'docx'"),
        ("/v1/spot?fromat=text", {}, 400, "no parameter 'fromat'. Choose from: format"),
        ("/v1/picture?pages=2", {}, 400, "no parameter 'pages'"),
        ("/v1/spot?pages=4", {"content": tiff(9)}, 422, "with `pages`"),
        ("/v1/spot", {"content": tiff(9, size=(13, 13))}, 422, "an unlucky width"),
        ("/v1/spot?min_score=high", {}, 400, "min_score"),
        ("/v1/spot?crop=1,2", {}, 400, "not an area"),
        ("/v1/spot?lang=xx", {}, 400, "language 'xx'"),
        ("/v1/detect?format=text", {}, 400, "needs the text to be read. Use /v1/spot."),
        ("/v1/spot", {"headers": {"host": "evil.example"}}, 403, "name"),
        ("/v1/spot", {"headers": {"origin": "http://evil.example"}}, 403, "other sites"),
        ("/v1/spot", {"headers": {"origin": "null"}}, 403, "other sites"),
    ],
)
def test_a_bad_request_gets_its_cause(client, path, options, status, cause):
    answer = client.post(path, **options)
    assert (answer.status_code, cause in answer.json()["error"]) == (status, True)


def test_a_page_is_given_as_a_picture(client):
    answer = client.post("/v1/picture?page=2", content=tiff(20, 200))
    assert Image.open(BytesIO(answer.content)).getpixel((8, 8)) == (200, 200, 200)


def sent(url, body, length=None):
    """A connection on which a request's body, or only its start, has been sent."""
    connection = http.client.HTTPConnection(httpx.URL(url).netloc.decode(), timeout=60)
    connection.request("POST", "/v1/spot", body, {"Content-Length": str(length or len(body))})
    return connection


def test_stalled_uploads_lock_nobody_out(client):
    def is_served():
        return client.post("/v1/spot", content=tiff(9)).is_success

    with ExitStack() as stack:
        stalled = [stack.enter_context(closing(sent(client.base_url, b"x", 1000))) for _ in range(40)]
        assert is_served()
        while len(stalled) < uploads.MAX_ARRIVING:
            stalled.append(stack.enter_context(closing(sent(client.base_url, b"x", 1000))))

        def displaces_the_slowest():
            return is_served() and select.select([stalled[0].sock], [], [], 0)[0]

        wait_for(displaces_the_slowest, 60)
        assert stalled[0].getresponse().status == 408


def test_abandoned_slow_files_hold_up_nobody(tmp_path):
    slow = (ROOT / "tests/data/slow_to_render.pdf").read_bytes()
    with serving("-m", "shade", "--threads", 1, env={"TMPDIR": tmp_path}) as (url, server):
        connections = [sent(url, slow) for _ in range(4)]
        wait_for(lambda: len(psutil.Process(server.pid).children()) == 2)
        decoders = psutil.Process(server.pid).children()
        for connection in connections:
            connection.close()
        assert httpx.post(f"{url}v1/spot?format=text", content=tiff(9), timeout=60).text == "shade 9\n"
        wait_for(lambda: not any(tmp_path.iterdir()) and not any(map(is_alive, decoders)), 60)


def test_it_describes_itself(client):
    assert client.get("/healthz").json() == {"status": "ok", "model": "shade:a"}
    spot = client.get("/openapi.json").json()["paths"]["/v1/spot"]["post"]
    assert {each["name"] for each in spot["parameters"]} >= {"format", "pages", "lang", "crop", "min_score"}


def test_many_clients_each_get_their_own_answer(client):
    bodies = {value: tiff(value) for value in range(20, 70)}
    with ThreadPoolExecutor(16) as clients:
        answers = clients.map(
            lambda data: client.post("/v1/spot?format=text", content=data).text, bodies.values()
        )
        assert list(answers) == [f"shade {value}\n" for value in bodies]


def test_another_address_needs_a_token():
    assert "Set OCR_TOKEN" in ocr("serve", "--host", "0.0.0.0", "-m", "shade", code=2).stderr


def test_a_missing_extra_is_named():
    assert '".[serve]"' in ocr("serve", before="import sys; sys.modules['uvicorn'] = None", code=2).stderr


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Can't listen" in ocr("serve", "--port", taken.getsockname()[1], "-m", "shade", code=2).stderr


def test_the_token_is_checked():
    with serving("-m", "shade", env={"OCR_TOKEN": "orchard"}) as (url, _):
        tries = [{}, {"authorization": "Bearer orchar"}, {"authorization": "Bearer orchard"}]
        statuses = [httpx.post(f"{url}v1/spot", content=tiff(9), headers=each).status_code for each in tries]
        assert (statuses, httpx.get(f"{url}healthz").status_code) == ([401, 401, 200], 200)


def test_limits_and_a_gentle_stop(tmp_path):
    slow, chunks = tiff(77), (bytes(10_000) for _ in range(6))
    with serving("-m", "shade", "--threads", 1, before=SMALL_LIMITS + HELD, cwd=tmp_path) as (url, server):
        for content in (bytes(50_001), chunks, tiff(*[9] * 21)):
            assert httpx.post(f"{url}v1/spot", content=content).status_code == 413
        with ThreadPoolExecutor(4) as clients:
            asked = [
                clients.submit(httpx.post, f"{url}v1/spot?format=text", content=slow, timeout=60)
                for _ in range(4)
            ]
            wait_for(lambda: any(each.done() for each in asked))
            server.send_signal(signal.SIGTERM)
            (tmp_path / "go").touch()
            answers = [each.result() for each in asked]
        assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 503]
        assert all(answer.text == "shade 77\n" or answer.headers["retry-after"] for answer in answers)
        assert (server.wait(60), server.stderr.read()) == (0, "")


def test_a_client_that_leaves_stops_its_work_and_leaves_nothing(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    with serving("-m", "shade", "--threads", 1, before=HELD, cwd=tmp_path, env={"TMPDIR": scratch}) as (
        url,
        _,
    ):
        connection = sent(url, tiff(*[77] * 50))
        wait_for((tmp_path / "read").exists)
        connection.close()
        assert httpx.get(f"{url}healthz").is_success  # by now the server has seen it go
        (tmp_path / "go").touch()
        wait_for(lambda: not any(scratch.iterdir()))
        assert len((tmp_path / "read").read_text()) < 5


def test_a_dead_decoder_costs_no_later_request():
    with serving("-m", "shade") as (url, server):
        for child in psutil.Process(server.pid).children():
            child.kill()
            wait_for(lambda child=child: not is_alive(child))
        run = subprocess.run(
            ["curl", "-s", "--data-binary", "@-", f"{url}v1/spot"],
            input=tiff(9),
            capture_output=True,
            check=True,
        )
        assert texts(json.loads(run.stdout)["pages"][0]) == ["shade 9"]
