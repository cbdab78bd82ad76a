"""Letters that several scripts print alike."""

import pytest

from ocrcli.writing.lookalikes import settled

pytestmark = pytest.mark.fast


@pytest.mark.parametrize(
    ("read", "usual", "meant"),
    [
        ("Это COP и только", None, "Это СОР и только"),
        ("The СОР said", "Cyrl", "The COP said"),
        ("COP", "Cyrl", "СОР"),
        ("СОР", "Latn", "COP"),
        ("Mocквa", None, "Москва"),
        ("KAI ΛΕΞΗ", None, "ΚΑΙ ΛΕΞΗ"),
        ("файл README здесь", "Cyrl", "файл README здесь"),
    ],
)
def test_lookalikes_follow_their_neighbours(read, usual, meant):
    assert "".join(settled(read, usual)) == meant
