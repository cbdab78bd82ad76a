"""Remembers the SHA-256 of weights, since hashing all of a model's files would be a tenth of a short job."""

import os
import time
from contextlib import suppress
from pathlib import Path

from ocrcli.files import cache_folder, digest_of, sha256_of, stamp_of

MIN_BYTES = 500_000  # A smaller file is hashed about as fast as its note is read.
SETTLED_SECONDS = 3  # Some file systems keep times so coarsely that a second write could leave them the same.
DAY_SECONDS = 24 * 3600  # A failing disk changes no time, so each day's first run hashes every file.


def remembered_sha256(path: Path) -> str:
    """The file is hashed again if its size, times or inode have changed, and on each new day."""
    size, modified_ns, _, changed_ns = stamp = stamp_of(path)
    now = time.time()
    if size < MIN_BYTES or now - max(modified_ns, changed_ns) / 1e9 < SETTLED_SECONDS:
        return sha256_of(path)
    note = cache_folder() / "digests" / digest_of(os.path.abspath(path))

    def noted(sha256: str) -> str:
        """The second half ties the digest to this state of the file, and reveals a damaged note."""
        return f"{sha256} {digest_of([sha256, stamp, now // DAY_SECONDS])}"

    with suppress(OSError, ValueError):
        text = note.read_text("ascii")
        if text == noted(sha256 := text.partition(" ")[0]):
            return sha256
    sha256 = sha256_of(path)
    with suppress(OSError):  # Without a cache, each run hashes again.
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(noted(sha256), "ascii")
    return sha256
