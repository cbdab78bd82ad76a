import hashlib
import os
import time

import pytest

from ocrcli.weights import digests

pytestmark = pytest.mark.fast

DATA = b"ab" * digests.MIN_BYTES
SHA256 = hashlib.sha256(DATA).hexdigest()


@pytest.fixture
def weights(tmp_path, monkeypatch):
    monkeypatch.setenv("OCR_CACHE_DIR", str(tmp_path / "cache"))
    (path := tmp_path / "weights.onnx").write_bytes(DATA)
    return path


@pytest.fixture
def hashed(monkeypatch):
    """The files that have really been hashed."""
    paths, sha256_of = [], digests.sha256_of
    monkeypatch.setattr(digests, "sha256_of", lambda path: paths.append(path) or sha256_of(path))
    return paths


def set_clock_ahead(monkeypatch, seconds):
    later = time.time() + seconds
    monkeypatch.setattr(digests.time, "time", lambda: later)


def test_an_unchanged_file_is_hashed_once_a_day(weights, hashed, monkeypatch):
    for days in (1, 2):
        set_clock_ahead(monkeypatch, digests.DAY_SECONDS)
        assert [digests.remembered_sha256(weights) for _ in range(3)] == [SHA256] * 3
        assert len(hashed) == days


def test_a_file_that_was_just_written_is_hashed_each_time(weights, hashed, monkeypatch):
    monkeypatch.setattr(digests.time, "time", lambda: weights.stat().st_mtime + 1)
    assert [digests.remembered_sha256(weights) for _ in range(2)] == [SHA256] * 2
    assert len(hashed) == 2


def test_a_replacement_with_the_old_size_and_date_is_noticed(weights, monkeypatch):
    set_clock_ahead(monkeypatch, 60)
    assert digests.remembered_sha256(weights) == SHA256
    (other := weights.with_name("other")).write_bytes(DATA[::-1])
    os.utime(other, ns=(0, weights.stat().st_mtime_ns))
    other.replace(weights)
    assert digests.remembered_sha256(weights) == hashlib.sha256(DATA[::-1]).hexdigest()


@pytest.mark.parametrize("damage", [lambda note: b"", lambda note: b"\xff", lambda note: b"0" * 8 + note[8:]])
def test_a_damaged_note_is_ignored(weights, monkeypatch, damage):
    set_clock_ahead(monkeypatch, 60)
    digests.remembered_sha256(weights)
    (note,) = weights.parent.glob("cache/digests/*")
    note.write_bytes(damage(note.read_bytes()))
    assert digests.remembered_sha256(weights) == SHA256


def test_it_needs_no_cache(weights, monkeypatch):
    set_clock_ahead(monkeypatch, 60)
    monkeypatch.setenv("OCR_CACHE_DIR", str(weights / "cache"))
    assert digests.remembered_sha256(weights) == SHA256
