"""Finds the numbers that count the lines of a manuscript or a listing in its margin."""

from collections.abc import Sequence
from itertools import pairwise

from ocrcli.layout.code import SIGNS
from ocrcli.layout.patterns import is_figure
from ocrcli.layout.rows import grouped, rows_of
from ocrcli.layout.rules import Rules
from ocrcli.layout.runs import TextRun, enclosing

MIN_LINES = 5  # from the first number to the last
MAX_STEP = 10  # from one number to the next
REACH_HEIGHTS = 12  # from the numbers to their lines, which may be indented
RUNNING_SHARE = 0.35  # of the lines, which must go on with a sentence or look like code


def line_numbers(words: Sequence[Sequence[TextRun]], rules: Rules, unit: float) -> list[TextRun]:
    """`words` are each region's. A line's number is the first word of a region."""
    firsts = sorted((own[0] for own in words if _is_number(own[0])), key=lambda word: word.right)
    found: list[TextRun] = []
    for column in grouped(firsts, lambda group, word: word.right - group[-1].right > unit):
        for numbers in grouped(
            sorted(column, key=lambda word: word.top), lambda g, b: not _follows(g[-1], b)
        ):
            count = int(numbers[-1].text) - int(numbers[0].text) + 1
            if len(numbers) < 3 or count < MIN_LINES or rules.within(enclosing(numbers), 0).level:
                continue  # Rules between them are a table's.
            found += numbers if _count_lines(numbers, count, words, unit) else ()
    return found


def _is_number(word: TextRun) -> bool:
    return word.text.isdecimal() and len(word.text) < 5


def _follows(a: TextRun, b: TextRun) -> bool:
    step = int(b.text) - int(a.text)
    return 0 < step <= MAX_STEP and 0.8 * step < (b.middle - a.middle) / a.height < 3.5 * step + 3


def _count_lines(numbers: list[TextRun], count: int, words: Sequence[Sequence[TextRun]], unit: float) -> bool:
    """Whether there are as many lines beside them, and those are not the items of a list or a table."""
    box, taken = enclosing(numbers), set(numbers)
    lines = (enclosing(rest) for own in words if (rest := [word for word in own if word not in taken]))
    level = [line for line in lines if box.top < line.middle < box.bottom]
    if any(line.left < box.left and line.right > box.right for line in level):
        return False
    reach = REACH_HEIGHTS * unit
    rows = rows_of([line for line in level if box.left < line.left < box.right + reach])
    if is_left := len(rows) >= count / 2:
        # Pieces that are further right would be a table's figures.
        ends = (row[-1] for row in rows_of(level))
        if sum(is_figure(end.text) for end in ends) > len(rows) / 3:
            return False
    else:
        rows = rows_of([line for line in level if box.left - reach < line.right < box.left])
    texts = list(map(enclosing, rows))
    full = 0.85 * max((each.width for each in texts), default=0)
    wrapped = sum(a.width > full and len(a.text) > 30 and b.text[:1].islower() for a, b in pairwise(texts))
    running = max(wrapped, sum(bool(SIGNS.search(each.text)) for each in texts))
    is_sparse = all(int(word.text) % 5 == 0 for word in numbers) and len(rows) > 0.8 * count
    is_full = len(numbers) > 0.7 * count and is_left and running > RUNNING_SHARE * len(rows)
    return count / 2 <= len(rows) <= 1.2 * count and (is_sparse or is_full)
