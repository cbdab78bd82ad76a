"""The character table."""

import pytest

from ocrcli.files import sha256_of
from ocrcli.models import zoo
from ocrcli.weights.description import ASCII
from ocrcli_abcnetv2.alphabet import read_table
from support import shared


def test_the_real_chinese_table_under_its_pin():
    table = shared("abcnetv2/charsets/chn_cls_list")
    assert sha256_of(table) == zoo.find("abcnetv2:rects").variant.files["characters"].sha256
    assert read_table(table) + "\n" == shared("abcnetv2/charsets/rects.txt").read_text("utf-8")


@pytest.mark.parametrize("variant", ["totaltext", "ctw1500", "icdar2015", "rects"])
def test_the_alphabets_spell_the_originals_texts(seeded, variant):
    alphabet = read_table(shared("abcnetv2/charsets/chn_cls_list")) if variant == "rects" else ASCII
    golden, spelling = seeded(variant).golden, [*alphabet, "口", ""]
    assert ["".join(spelling[index] for index in ids) for ids in golden["ids"]] == golden["texts"].tolist()
