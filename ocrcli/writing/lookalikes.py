"""Letters that Latin, Cyrillic and Greek print alike. Only the words around them tell which is meant."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from ocrcli.writing.scripts import LATIN, script_of

_ROWS = {  # a column holds one shape; _ where the script lacks it
    LATIN: "ABCEHIJKMNOPSTXYZaceijopsxyËÏëï___",
    "Cyrl": "АВСЕНІЈКМ_ОРЅТХУ_асеіјорѕхуЁЇёїГПФ",
    "Grek": "ΑΒ_ΕΗΙ_ΚΜΝΟΡ_ΤΧΥΖ_____ο_____Ϊ__ΓΠΦ",
}
_INTO = {
    script: {
        shape: own
        for row in _ROWS.values()
        for shape, own in zip(row, own_row, strict=True)
        if "_" not in (shape, own)
    }
    for script, own_row in _ROWS.items()
}
ALIKE = frozenset(_ROWS)


def possible_scripts(letters: Sequence[str]) -> frozenset[str]:
    """The scripts, of Latin, Cyrillic and Greek, in which all these letters could be written."""
    return frozenset(
        script
        for script, into in _INTO.items()
        if all(letter in into or script_of(letter[0]) == script for letter in letters)
    )


def settled(characters: Sequence[str], usual: str | None) -> list[str]:
    """Puts each word into one script. An ambiguous word follows its neighbours, or else `usual`.

    A code does not: it takes the script in which most of its own letters were read.
    """
    runs = groupby(range(len(characters)), lambda index: script_of(characters[index][0]) in ALIKE)
    words = [list(run) for lettered, run in runs if lettered]
    options = [possible_scripts([characters[index] for index in word]) for word in words]
    plain = [(place, min(scripts)) for place, scripts in enumerate(options) if len(scripts) == 1]
    result = list(characters)
    for place, (word, scripts) in enumerate(zip(words, options, strict=True)):
        if len(scripts) > 1:
            before = [script for at, script in plain if at < place][-1:]
            after = [script for at, script in plain if at > place][:1]
            scripts &= {*before, *after} or set(filter(None, [usual]))
        seen = {script_of(characters[index][0]) for index in word}
        if len(scripts) != 1 and len(seen) > 1:  # the neighbours disagree, but a word has one script
            scripts = frozenset({script_of(characters[word[0]][0])}) & options[place]
        if len(scripts) == 1:
            into = _INTO[min(scripts)]
            for index in word:
                result[index] = into.get(characters[index], characters[index])
    for code in _codes(characters):
        letters = [characters[index] for index in code]
        if possible := possible_scripts(letters):
            seen_as = [script_of(letter[0]) for letter in letters]
            into = _INTO[max(possible, key=lambda script: (seen_as.count(script), script))]
            for index, letter in zip(code, letters, strict=True):
                result[index] = into.get(letter, letter)
    return result


def _codes(characters: Sequence[str]) -> Iterator[list[int]]:
    """The indices of the letters in each word of digits and several capitals."""
    for _, run in groupby(range(len(characters)), lambda index: characters[index].isspace()):
        indices = list(run)
        word = "".join(characters[index] for index in indices)
        letters = [index for index in indices if characters[index][0].isalpha()]
        if word.isupper() and len(letters) > 1 and any(map(str.isdecimal, word)):
            yield letters
