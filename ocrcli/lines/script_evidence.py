"""What one line says about its script. There are two witnesses: the finder, and the model's own recogniser.

Amounts of text are lengths, in heights of the line.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from ocrcli.geometry.band import Band
from ocrcli.lines.line import DOUBT, DOUBTFUL, SURE
from ocrcli.plugin import Reading, Stretch
from ocrcli.writing import lookalikes
from ocrcli.writing.scripts import COMMON, VIETNAMESE, is_cjk, is_vietnamese, script_of

CONFIDENT = 0.85  # of a stretch or a letter
WIDTH = 0.7  # that one surely read character accounts for; twice that for Han
PROOF = 2.0  # of a script that we can't read; twice that of one whose reading is poor
SYMBOLS = 4  # Greek letters, fewer of which may be part of a formula


@dataclass(frozen=True, slots=True, eq=False)
class Finding:
    band: Band
    reading: Reading  # the finder's
    stretches: Sequence[Stretch]  # less what the model's recogniser has read surely
    rival: Reading  # that recogniser's; empty if it was not asked

    def amounts(self, least: float = 0) -> dict[str, float]:
        return amounts_of(self.band, self.stretches, least)

    def proves(self, readable: Collection[str]) -> set[str]:
        """The scripts that this line alone shows to be on its page."""
        scripts = list(self.amounts())
        if not self.reading.text:  # a line that is upside down reads as nothing
            return set(filter(self._names, scripts))
        return {script for script in scripts if (self._reads if script in readable else self._names)(script)}

    def _names(self, script: str) -> bool:
        return self.amounts(CONFIDENT)[script] > PROOF * (1 if self.rival.score < DOUBTFUL else 1.5)

    def _reads(self, script: str) -> bool:
        amounts, confident = self.amounts(), self.amounts(CONFIDENT)[script]
        telling = [
            score
            for character, score in zip(self.reading.characters, self.reading.scores, strict=True)
            if _tells(character) == script
        ]
        sure = sum(score > CONFIDENT for score in telling)
        if script == VIETNAMESE:  # the rival is sure of it too, but leaves letters out
            return sure > 0 and amounts[script] > PROOF / 2 and self.reading.score > DOUBTFUL
        if script == "Grek" and len(telling) < SYMBOLS and len(telling) < len(self.reading.text) - 2:
            return False
        is_most = amounts[script] > max(0.6 * sum(amounts.values()), PROOF / 2)
        is_better = (
            self.reading.score > max(self.rival.score, DOUBT) or self.reading.score > self.rival.score + 0.4
        )
        is_word = is_most and len(telling) > 1 and (is_better or sure > 2)
        return is_word or (sure > 2 and confident > PROOF / 2) or (len(telling) > 2 and confident > 2 * PROOF)


def may_be_misread(rival: Reading) -> bool:
    """A reading that is unsure, or that has the stray Greek and accents which other scripts are taken for."""
    odd = sum(c.isalpha() and not c.isascii() and not is_cjk(c) for c in rival.characters)
    return rival.score < DOUBT or (rival.score < SURE and odd > 1)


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


def _tells(character: str) -> str:
    """The one script that it can be in."""
    if is_vietnamese(character):
        return VIETNAMESE
    return script_of(character[0]) if len(lookalikes.possible_scripts([character])) < 2 else COMMON
