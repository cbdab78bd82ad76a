"""`ocr serve` under load, beside a folder job and the API: python benchmarks/server.py FOLDER SMALL_IMAGE"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2 as httpx
import psutil
from measure import serving

import ocrcli
from ocrcli.server.models import CALM_ROUNDS
from ocrcli.server.readers import ROUND_SECONDS

CLIENTS = 16
BAD = (b"", b"no picture", b"\x89PNG\r\n\x1a\ncut off", b"%PDF-1.7 cut off")
REPEATS = 15


def median_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def megabytes(pid: int) -> int:
    family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return sum(process.memory_info().rss for process in family) // 10**6


def folder_job(files: list[Path]) -> tuple[list[str], float]:
    """Each one's text, and the seconds for all."""
    with tempfile.TemporaryDirectory() as folder:
        for number, file in enumerate(files):
            shutil.copy(file, Path(folder, f"{number}{file.suffix}"))
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "ocrcli", folder, "-o", f"{folder}/out/", "-q"], check=True)
        seconds = time.perf_counter() - start
        texts = [Path(folder, f"out/{n}{file.suffix}.txt").read_text("utf-8") for n, file in enumerate(files)]
    return texts, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("image", type=Path)
    parser.add_argument("--requests", type=int, default=1000)
    arguments = parser.parse_args()
    files = sorted(arguments.folder.iterdir())
    good = [files[number % len(files)] for number in range(arguments.requests * 9 // 10)]
    texts, job_seconds = folder_job(good)
    cases = [(file.read_bytes(), 200, text) for file, text in zip(good, texts, strict=True)]
    for number in range(arguments.requests - len(good)):
        cases.insert(10 * number, (BAD[number % len(BAD)], 422, ""))
    with serving() as (url, pid):
        client, memory = httpx.Client(base_url=url, params={"format": "text"}, timeout=300), []

        def is_right(number: int) -> bool:
            body, status, text = cases[number]
            answer = client.post("/v1/spot", content=body)
            if (number + 1) % (len(cases) // 5) == 0:
                memory.append(megabytes(pid))
            return answer.status_code == status and (status != 200 or answer.text == text)

        start = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as clients:
            right = sum(clients.map(is_right, range(len(cases))))
        seconds, image = time.perf_counter() - start, arguments.image.read_bytes()
        time.sleep(CALM_ROUNDS * ROUND_SECONDS + 10)  # By then the model is suited to lone requests again.
        at_rest = megabytes(pid)
        served = median_seconds(lambda: client.post("/v1/spot", content=image))
    reader = ocrcli.load()
    print(f"{right} of {len(cases)} right in {seconds:.1f} s; the folder job took {job_seconds:.1f} s")
    print(f"MB after each fifth: {memory}; at rest: {at_rest}")
    direct = median_seconds(lambda: reader.spot(image))
    print(f"One image: {1000 * served:.0f} ms; the API: {1000 * direct:.0f} ms")


if __name__ == "__main__":
    main()
