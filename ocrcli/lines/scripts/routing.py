"""Hands each line to a recogniser that knows its script.

A cheap glance at every line finds those that may be foreign to the model's own recogniser. If that one can't
account for them, they are examined, and may prove a script to be on the page. The page's other lines, which
alone may be too short or too like Latin to tell, are then examined too.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Generic, TypeVar

import numpy as np

from ocrcli.arrays import Pixels
from ocrcli.geometry.band import Band
from ocrcli.lines.barcodes import is_barcode
from ocrcli.lines.line import DOUBTFUL, evidence_of, is_short
from ocrcli.lines.scripts.evidence import (
    CONFIDENT,
    FAIR,
    PROOF,
    Finding,
    amounts_of,
    is_plainly_latin,
    may_be_misread,
    unexplained,
)
from ocrcli.plugin import Reading, Recogniser, Scripts, Stretch
from ocrcli.results import UNREAD
from ocrcli.writing import arabic, lookalikes
from ocrcli.writing.scripts import LATIN, UNKNOWN, VIETNAMESE, has_vietnamese_letters, script_of

T = TypeVar("T")

SUSPECT = 0.6  # line heights of foreign text at a glance, from which a line is looked into,
SHARE = 0.06  # and the share of the line that they must be
PLAIN = 0.7  # the share of a line from which it is so plainly foreign that only the finder reads it
MUCH = 0.15  # the share of a page in other scripts from which all its lines are examined
FEW = 4  # lines, among which a glance may miss the script; so all that read badly are examined
PROBED_LINES = 2
NOTHING = Reading((), (), ())


class _Remembered(Generic[T]):
    """Looks at each band once: of the page, and of the latest other image."""

    def __init__(self, look: Callable[[Pixels, Sequence[Band]], Sequence[T]], page: Pixels) -> None:
        self._look, self._page, self._other = look, page, page
        self._on_page, self._on_other = dict[bytes, T](), dict[bytes, T]()

    def __call__(self, image: Pixels, bands: Sequence[Band]) -> list[T]:
        if image is not self._page and image is not self._other:
            self._other, self._on_other = image, {}
        seen = self._on_page if image is self._page else self._on_other
        keys = [band.top.tobytes() + band.bottom.tobytes() for band in bands]
        if new := {key: band for key, band in zip(keys, bands, strict=True) if key not in seen}:
            seen.update(zip(new, self._look(image, list(new.values())), strict=True))
        return [seen[key] for key in keys]


class Router(Recogniser):
    """For one page. It remembers what it has seen, so threads may not share it."""

    def __init__(self, main: Recogniser, scripts: Scripts, image: Pixels, bands: Sequence[Band]) -> None:
        """`bands` are the page's lines, either way up."""
        self.gives_positions, self.least_score = main.gives_positions, main.least_score
        self.score_offset, self._skips = main.score_offset, main.skips_other_scripts
        finder, self._extras, self._page = scripts.finder, scripts.extras, image
        claimed = {script for extra in scripts.extras for script in extra.scripts} - {LATIN}
        self._home, self._readable = (main.scripts | {LATIN}) - claimed, finder.scripts - claimed
        self._named = finder.named
        self._main, self._glance = _Remembered(main.read, image), _Remembered(finder.glance, image)
        self._examine = _Remembered(finder.examine, image)

        self._is_small, self._throughout, self._distrusts = len(bands) <= FEW, False, False
        # A glance at the longest lines shows whether the main recogniser is likely to read most of the page.
        longest = sorted(bands, key=lambda band: -band.length / band.height)[:PROBED_LINES]
        may_screen = self._skips and not (self._is_small or scripts.expected)
        self._screens = may_screen and not any(
            map(self._is_mostly_foreign, longest, self._glance(image, longest))
        )
        doubted = list(self._unexplained(image, dict(enumerate(bands))).values())
        glanced = zip(doubted, self._glance(image, doubted), strict=True)
        suspects = [band for band, seen in glanced if self._is_small or self._is_suspect(band, seen)]
        lengths = dict.fromkeys(scripts.expected, np.inf)
        for finding in self._findings(image, dict(enumerate(suspects))).values():
            proved = finding.proves(self._readable) - self._home
            for script in () if proved and is_barcode(image, finding.band) else proved:
                lengths[script] = lengths.get(script, 0) + finding.band.length / finding.band.height
        whole = sum(band.length / band.height for band in bands)
        # Scribbles and smudges pass for an unknown script, but not all over a page.
        if lengths.get(UNKNOWN, 0) < max(whole / 2, 4 * PROOF):
            lengths.pop(UNKNOWN, None)
        #: The scripts on the page that are not the main recogniser's.
        self.foreign = lengths.keys() - self._home
        self._screens &= not self.foreign
        self._throughout = sum(lengths[script] for script in self.foreign) > MUCH * whole
        self._expected = next((script for script in scripts.expected if script in lookalikes.ALIKE), None)
        examined = self._examine(image, bands) if self._throughout else []
        is_arabic = "Arab" in self.foreign
        self._leaning = sum(arabic.leaning(reading.characters) for reading, _ in examined if is_arabic)
        self._anchors = [
            (band.centre.mean(axis=0), alphabet)
            for band, (_, seen) in zip(bands, examined, strict=False)
            if (alphabet := _plain_alphabet(band, seen))
        ]

    def read(self, image: Pixels, bands: Sequence[Band]) -> list[Reading]:
        # On a plain page, a short piece proves no script, and one that was cut out has had its glance.
        doubted = {
            index: band
            for index, band in enumerate(bands)
            if self.foreign or (image is self._page and not is_short(band))
        }
        findings = self._findings(image, self._unexplained(image, doubted))
        readings = {index: self._routed(image, finding) for index, finding in findings.items()}
        rest = [index for index in range(len(bands)) if readings.get(index) is None]
        readings.update(zip(rest, self._main(image, [bands[index] for index in rest]), strict=True))
        return [readings[index] or NOTHING for index in range(len(bands))]

    def _is_mostly_foreign(self, band: Band, stretches: Sequence[Stretch]) -> bool:
        amounts = amounts_of(band, stretches)
        return 2 * sum(amounts[script] for script in amounts.keys() - self._home) > sum(amounts.values())

    def _unexplained(self, image: Pixels, bands: dict[int, Band]) -> dict[int, Band]:
        """On a page that seems to be Latin, the lines that read plainly as that are spared even a glance."""
        if not self._screens:
            return bands
        readings = zip(bands.items(), self._main(image, list(bands.values())), strict=True)
        return {key: band for (key, band), reading in readings if not is_plainly_latin(band, reading)}

    def _findings(self, image: Pixels, bands: Mapping[int, Band]) -> dict[int, Finding]:
        """Of the lines that are worth examining, by their keys."""
        glances = dict(zip(bands, self._glance(image, list(bands.values())), strict=True))
        unclear = [key for key, band in bands.items() if not self._is_plain(band, glances[key])]
        rivals = dict.fromkeys(bands, NOTHING)
        rivals.update(zip(unclear, self._main(image, [bands[key] for key in unclear]), strict=True))

        def left_over(key: int, stretches: Sequence[Stretch]) -> list[Stretch]:
            return unexplained(bands[key], stretches, rivals[key], self._home)

        keys = [
            key
            for key, band in bands.items()
            if self._throughout
            or self._is_suspect(band, left_over(key, glances[key]))
            or (self._is_small and may_be_misread(rivals[key]))
        ]
        examined = zip(keys, self._examine(image, [bands[key] for key in keys]), strict=True)
        findings = {
            key: Finding(bands[key], own, left_over(key, seen), rivals[key]) for key, (own, seen) in examined
        }
        # A recogniser that skips other scripts has the last word where it reads more than the finder.
        poor = [key for key, finding in findings.items() if self._skips and finding.is_poor]
        asked = zip(poor, self._main(image, [bands[key] for key in poor]), strict=True)
        outread = [key for key, rival in asked if replace(findings[key], rival=rival).is_outread]
        # If that is so of most lines that the finder reads poorly, the rest are in the same hand.
        self._distrusts |= len(outread) > max(len(poor) / 2, FEW)
        return {key: findings[key] for key in findings if key not in (poor if self._distrusts else outread)}

    def _is_suspect(self, band: Band, stretches: Sequence[Stretch]) -> bool:
        amount = sum(
            amount for script, amount in amounts_of(band, stretches).items() if script not in self._home
        )
        return amount > max(SUSPECT, SHARE * band.length / band.height)

    def _is_plain(self, band: Band, stretches: Sequence[Stretch]) -> bool:
        amounts = amounts_of(band, stretches, CONFIDENT)
        most = max((amounts[script] for script in self._readable - self._home - {VIETNAMESE}), default=0)
        return most > max(PLAIN * band.length / band.height, 3 * PROOF)

    def _routed(self, image: Pixels, finding: Finding) -> Reading | None:
        """None if the line is for the main recogniser."""
        foreign = (self.foreign | (finding.proves(self._readable) - {UNKNOWN})) - self._home
        amounts, total = finding.amounts(), sum(finding.amounts().values())
        present = {script for script in foreign if amounts[script]}
        if own := self._by_extra(image, finding, present):
            return own
        # The words of a script that we lack are easily taken for those of another.
        lacking = foreign - self._readable
        strange = amounts.keys() - self._home - (foreign & self._readable) if lacking else set()
        if lacking and 2 * sum(amounts[script] for script in strange) > total:
            return Reading((), (), (), script=max(sorted(lacking), key=amounts.__getitem__))
        characters = lookalikes.settled(finding.reading.characters, self._usual_alphabet(image, finding.band))
        characters = arabic.in_one_language(characters, self._leaning) if "Arab" in foreign else characters
        reading = replace(finding.reading, characters=tuple(characters))
        written = {script_of(character[0]) for character in characters} & foreign
        # Letters that look like Latin ones are no stretch of their own.
        is_written = written & present or (self._throughout and written & lookalikes.ALIKE)
        # The main recogniser nearly reads Vietnamese, which is better than a poor guess.
        is_fair = reading.score > min(DOUBTFUL, finding.rival.score)
        is_accented = VIETNAMESE in foreign and is_fair and has_vietnamese_letters(reading.text)
        is_upside_down = not reading.text and (
            2 * sum(amounts[script] for script in present) > total or self._reads_turned(image, finding)
        )
        lost = [each for each in finding.stretches if each.script in lacking and each.score > CONFIDENT]
        if is_written or is_accented or is_upside_down or lost:
            return self._completed(image, replace(finding, reading=reading), lost)
        return None

    def _reads_turned(self, image: Pixels, finding: Finding) -> bool:
        """Upside down, Thai for one can pass for Latin."""
        if not self._throughout:
            return False
        ((reading, stretches),) = self._examine(image, [turned := finding.band.flipped()])
        proved = Finding(turned, reading, stretches, NOTHING).proves(self._readable)
        return reading.score > FAIR and not proved.isdisjoint(self.foreign)

    def _by_extra(self, image: Pixels, finding: Finding, present: Collection[str]) -> Reading | None:
        for extra in self._extras:
            is_named = not extra.scripts.isdisjoint(present)
            if is_named or extra.scripts - self._named:
                (own,) = extra.read(image, [finding.band])
                theirs = any(
                    script_of(character[0]) in extra.scripts - {LATIN} for character in own.characters
                )
                # A script that the finder never saw is taken for any other, so there the reading must decide.
                best = max(map(evidence_of, (finding.reading, finding.rival)))
                if theirs and (is_named or (own.score > DOUBTFUL and evidence_of(own) > best)):
                    return own
        return None

    def _usual_alphabet(self, image: Pixels, band: Band) -> str | None:
        """That of the nearest line which is plainly Latin, Cyrillic or Greek."""
        if not self._anchors or image is not self._page:
            return self._expected
        centre = band.centre.mean(axis=0)
        return min(self._anchors, key=lambda anchor: float(np.hypot(*(anchor[0] - centre))))[1]

    def _completed(self, image: Pixels, finding: Finding, lost: Sequence[Stretch]) -> Reading:
        """With the words that only the main recogniser reads, as Han in Korean, and marks for the lost."""
        reading, others = finding.reading, self._home - self._readable
        entries = list(zip(reading.characters, reading.scores, reading.positions, strict=True))
        for each in lost:
            entries += [
                (" ", 1, each.start),
                (UNREAD, each.score, (each.start + each.stop) / 2),
                (" ", 1, each.stop),
            ]
        if theirs := [each for each in finding.stretches if each.script in others and each.score > CONFIDENT]:
            (main,) = self._main(image, [finding.band])
            entries += [
                (character, score, at)
                for character, score, at in zip(main.characters, main.scores, main.positions, strict=True)
                if script_of(character[0]) in others and any(each.start < at < each.stop for each in theirs)
            ]
        if len(entries) == len(reading.characters):
            return reading
        entries.sort(key=lambda entry: entry[2])
        single = [entry for entry, after in pairwise([*entries, (" ", 1, 1)]) if entry[0] + after[0] != "  "]
        return Reading(*zip(*single[single[0][0] == " " :], strict=True))


def _plain_alphabet(band: Band, stretches: Sequence[Stretch]) -> str | None:
    amounts = amounts_of(band, stretches, CONFIDENT)
    script = max(lookalikes.ALIKE, key=lambda script: (amounts[script], script))
    return script if amounts[script] > 2 * PROOF else None
