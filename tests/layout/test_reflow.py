"""Joining lines into running text."""

import pytest

from ocrcli.layout.reflow import Vocabulary, reflowed

pytestmark = pytest.mark.fast


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["the har-", "bour wall"], "the harbour wall"),
        (["a well-", "known port"], "a well-known port"),
        (["an Anglo-", "French fleet"], "an Anglo-French fleet"),
        (["the sea-", "going tug"], "the sea-going tug"),  # the page has it so elsewhere
        (["the zorb-", "latter"], "the zorblatter"),  # and this as one word
        (["slowly concen-", "trated"], "slowly concentrated"),
        (["with-", "out a thous-", "and"], "without a thousand"),
        (["THE AGREE-", "MENT"], "THE AGREEMENT"),
        (["cold n-", "hexane, twenty-", "three"], "cold n-hexane, twenty-three"),
        (["a full-", "time job with scikit-", "learn"], "a full-time job with scikit-learn"),
        (["ask out-", "side@example.com"], "ask out-side@example.com"),
        (["see example.com/my-", "self or set-", "up.exe"], "see example.com/my-self or set-up.exe"),
        (["die gesetzliche Unfallversi-", "cherung zahlt"], "die gesetzliche Unfallversicherung zahlt"),
        (["Vor-", "und Nachteile"], "Vor- und Nachteile"),
        (["peut-", "être une répé-", "tition générale"], "peut-être une répétition générale"),
        (["кто-", "то написал стихо-", "творение"], "кто-то написал стихотворение"),
        (["pre-", "and post-war"], "pre- and post-war"),
        (["\ufffd", "\ufffd"], "\ufffd \ufffd"),
        (["Tides . . . . . . 58", "Index........ix", "Nets ... 14"], "Tides 58 Index ix Nets 14"),
        (["and so on... and on...."], "and so on... and on...."),
        (["pages 10-", "12"], "pages 10-12"),
        (["清晨的山路", "很安静"], "清晨的山路很安静"),
    ],
)
def test_words_are_joined_across_lines(lines, text):
    assert reflowed(lines, Vocabulary([*lines, "a sea-going zorblatter"])) == text
