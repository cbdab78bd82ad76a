"""What one line says about its script. There are two witnesses: the finder, and the model's own recogniser.

Amounts of text are lengths, in heights of the line.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from ocrcli.geometry.band import Band
from ocrcli.lines.line import DOUBT, DOUBTFUL, SURE
from ocrcli.plugin import Reading, Stretch
from ocrcli.writing import lookalikes
from ocrcli.writing.scripts import COMMON, LATIN, VIETNAMESE, is_cjk, is_vietnamese, script_of

CONFIDENT = 0.85  # of a stretch or a letter
WIDTH = 0.7  # that one surely read character accounts for; twice that for Han
FAIR, POOR = 0.8, 0.6  # the score that a reading needs, and the least if its script is plain otherwise
PROOF = 2.0  # of a script that we can't read; twice that of one whose reading is poor
WIDEST_GAP = 2.2  # between the middles of two letters, at a wide space
SYMBOLS = 4  # Greek letters, fewer of which may be part of a formula


@dataclass(frozen=True, slots=True, eq=False)
class Finding:
    band: Band
    reading: Reading  # the finder's
    stretches: Sequence[Stretch]  # less what the model's recogniser has read surely
    rival: Reading  # that recogniser's; empty if it was not asked

    def amounts(self, least: float = 0) -> dict[str, float]:
        return amounts_of(self.band, self.stretches, least)

    @property
    def is_poor(self) -> bool:
        """Whether the finder reads it unsurely as another script, as it does untidy handwriting."""
        return self.reading.score < DOUBTFUL and not set(map(script_of, self.reading.text)) <= {LATIN, COMMON}

    @property
    def is_outread(self) -> bool:
        return self.is_poor and sum(self.rival.ink_scores) > sum(self.reading.ink_scores)

    def proves(self, readable: Collection[str]) -> set[str]:
        """The scripts that this line alone shows to be on its page."""
        scripts = list(self.amounts())
        if not self.reading.text:  # a line that is upside down reads as nothing
            return set(filter(self._names, scripts))
        scripts += [script_of(character[0]) for character in self.reading.characters]
        scripts += [VIETNAMESE] * is_vietnamese(self.reading.text)
        return {
            script
            for script in set(scripts) - {COMMON}
            if (self._reads if script in readable else self._names)(script)
        }

    def _names(self, script: str) -> bool:
        return self.amounts(CONFIDENT)[script] > PROOF * (1 if self.rival.score < DOUBTFUL else 1.5)

    def _reads(self, script: str) -> bool:
        amounts, confident = self.amounts(), self.amounts(CONFIDENT)[script]
        telling = [
            score
            for character, score in zip(self.reading.characters, self.reading.scores, strict=True)
            if _tells(character, script)
        ]
        sure = sum(score > CONFIDENT for score in telling)
        if script == VIETNAMESE:  # the rival is sure of it too, but leaves letters out
            is_named = amounts[script] > PROOF / 2 and self.reading.score > DOUBTFUL
            return sure > 0 and (is_named or self.reading.score > SURE)
        may_be_formula = len(telling) < min(SYMBOLS, len(self.reading.text) - 2) and confident < PROOF
        if script == "Grek" and may_be_formula:
            return False
        # A short word gives the script's own head little to go by, but may read beyond doubt.
        if sure > 1 and self.reading.score > max(SURE, self.rival.score):
            return True
        is_most = amounts[script] > max(0.6 * sum(amounts.values()), PROOF / 2)
        is_plain = self.amounts(SURE)[script] > PROOF / 2 or self.reading.score > self.rival.score + 0.3
        is_better = self.reading.score > max(self.rival.score, POOR if is_plain else FAIR)
        is_word = is_most and len(telling) > 1 and (is_better or sure > 2)
        return is_word or (sure > 2 and confident > PROOF / 2) or (len(telling) > 2 and confident > 2 * PROOF)


def is_plainly_latin(band: Band, reading: Reading) -> bool:
    """Whether it reads well, with no accent, and with no gap or unsure run that could be a foreign word."""
    if reading.score < DOUBTFUL or not reading.text.isascii():
        return False
    if any(max(pair) < DOUBT for pair in pairwise(reading.ink_scores)):
        return False
    inked = (at for each, at in zip(reading.characters, reading.positions, strict=True) if each != " ")
    return max(b - a for a, b in pairwise((0, *inked, 1))) * band.length < WIDEST_GAP * band.height


def may_be_misread(rival: Reading) -> bool:
    """A reading that is unsure, or that has the stray Greek and accents which other scripts are taken for."""
    odd = any(c.isalpha() and not c.isascii() and not is_cjk(c) for c in rival.characters)
    return rival.score < FAIR or odd


def amounts_of(band: Band, stretches: Iterable[Stretch], least: float = 0) -> dict[str, float]:
    """How much of the line is in each script; 0 for the others."""
    amounts: dict[str, float] = defaultdict(float)
    for each in stretches:
        if each.score > least:
            amounts[each.script] += (each.stop - each.start) * each.score * band.length / band.height
    return amounts


def unexplained(
    band: Band, stretches: Sequence[Stretch], rival: Reading, home: Collection[str]
) -> list[Stretch]:
    """Foreign stretches lose the share of their score that the model's recogniser has filled with sure text.

    It reads another script as few characters, or unsure ones. Vietnamese is the exception.
    """
    sure = [
        (character, at)
        for character, score, at in zip(rival.characters, rival.scores, rival.positions, strict=True)
        if score > 0.95 and character.isalnum() and script_of(character[0]) in (*home, COMMON)
    ]
    reach = WIDTH / 2 * band.height / band.length

    def doubted(each: Stretch) -> Stretch:
        if each.script in home or each.script == VIETNAMESE:
            return each
        within = (character for character, at in sure if each.start - reach < at < each.stop + reach)
        filled = sum(
            2 * reach * (1 + is_cjk(c)) for c in within if each.script not in lookalikes.possible_scripts([c])
        )
        return replace(
            each, score=each.score * min(max(1.25 - 1.5 * filled / (each.stop - each.start), 0), 1)
        )

    return list(map(doubted, stretches))


def _tells(character: str, script: str) -> bool:
    """Whether it is in that script, and can't be taken for a plain Latin letter."""
    if script == VIETNAMESE:
        return is_vietnamese(character)
    return script_of(character[0]) == script and LATIN not in lookalikes.possible_scripts([character])
