"""Describes each row of a page in numbers: its type, its place beside the row above, and its wording."""

from collections.abc import Sequence
from statistics import median

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ocrcli.arrays import Array
from ocrcli.layout.patterns import BULLET, CAPTION, ENUMERATOR, LABEL, NOTE, RAISED, SECTION, ends_sentence
from ocrcli.layout.text_rows import Row, usual_type
from ocrcli.results import UNREAD

NEAR_ROWS = 3  # on either side of a row, which show the margins there


def features_of(columns: Sequence[Sequence[Row]]) -> Array:
    """A vector for each row. Sizes are compared with the page's usual ones, so its scale does not count."""
    rows = [row for column in columns for row in column]
    body, lengths = usual_type(rows), np.array([len(row.text) + 1 for row in rows])
    size, weight, baseline, shade, slant = np.array([row.type for row in rows], float).T
    left, top, right, bottom = np.array([(r.box.left, r.box.top, r.box.right, r.box.bottom) for r in rows]).T
    height, filled = np.maximum(bottom - top, 1), np.array([sum(run.width for run in r.runs) for r in rows])
    filled, first_word = np.maximum(filled, 1), np.array([row.first_word for row in rows])
    is_first = np.array([not index for column in columns for index in range(len(column))])

    def to_usual(values: Array) -> Array:
        return np.asarray(np.log(values / np.median(np.repeat(values, lengths // 8 + 1))))

    def step(values: Array) -> Array:
        return np.where(is_first, 0, values - np.roll(values, 1))

    looks = [to_usual(each) for each in (np.maximum(size, 1), height, filled / lengths)]
    looks += [
        np.log(np.where(weight, weight, body.weight) / body.weight),
        shade - body.shade,
        slant - body.slant,
    ]
    pitches = [step(each) / body.size for each in (baseline, (top + bottom) / 2)]
    pitch, em = pitches[0], np.minimum(size, np.roll(size, 1)).clip(1)
    wrapped = [each for each, row in zip(pitch, rows, strict=True) if each and row.text[:1].islower()]
    usual = median(wrapped) if len(wrapped) > 2 else np.percentile(pitch[~is_first].tolist() or [0], 30)
    gaps = [*(each - usual for each in pitches), pitch - 1.3, step(baseline) / em - 1.3, step(pitch)]
    gaps.append((top - np.roll(bottom, 1)) / height * ~is_first)
    edges = np.cumsum([len(column) for column in columns[:-1]], dtype=int)
    lefts, rights = np.split(left, edges), np.split(right, edges)
    near_left, near_right = -_nearby_most([-each for each in lefts]), _nearby_most(rights)
    places = [step(left), step(right), step(left + right) / 2, left - near_left, near_right - right]
    places += [left - np.concatenate([np.full(len(each), np.median(each)) for each in lefts])]
    places += [np.concatenate([each.max() - each for each in rights])]
    # Whether the first word would have fitted above, and whether it hangs under the text after a marker.
    places += [(near_right - np.roll(right, 1) - first_word) * ~is_first, step(left) - np.roll(first_word, 1)]
    signed = [6 * each for each in (*looks, *map(step, looks))] + [3 * each for each in gaps]
    signed += [2 * each / body.size for each in places]
    plain = [is_first, np.roll(is_first, -1), weight > 0, np.log(filled / height) - 2, np.log(lengths) - 3]
    plain += [filled / np.maximum(right - left, filled), np.full(len(rows), np.log(len(rows)) / 2 - 1)]
    return np.column_stack([*np.arcsinh(signed).clip(-4, 4), *plain, list(map(_wording, rows))])


def _nearby_most(columns: Sequence[Array]) -> Array:
    windows = (sliding_window_view(np.pad(each, NEAR_ROWS, "edge"), 2 * NEAR_ROWS + 1) for each in columns)
    return np.concatenate([each.max(axis=1) for each in windows])


def _wording(row: Row) -> list[float]:
    text = row.text
    words, start, end = [word for word in text.split() if len(word) > 3], text[:1], text[-1:]
    return [
        *(bool(each.match(text)) for each in (BULLET, ENUMERATOR, SECTION, CAPTION, NOTE, LABEL)),
        *(start.islower(), start.isupper(), start.isdigit(), start > "\u2e80", start in RAISED),
        *(end.islower(), end.isdigit(), *(end in each for each in (".。", ":：", ",;，；", "-‐", ")）"))),
        *(sum(map(test, text)) / (len(text) + 1) for test in (str.islower, str.isupper, str.isdigit)),
        sum(word[0].isupper() for word in words) / (len(words) + 0.5),
        text[-4:].count(" ") * text[-2:].islower(),  # a last word such as "of"
        *(ends_sentence(text), ". " in text[6:], ", " in text, UNREAD in text, min(len(row.runs), 4) / 2),
    ]
