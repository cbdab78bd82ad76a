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
        ("номер XK7M-PB4T-HC9Е указан", "Cyrl", "номер XK7M-PB4T-HC9E указан"),
        ("номер ХК7М-РВ4Т-DС9Е указан", "Cyrl", "номер XK7M-PB4T-DC9E указан"),
        ("самолёт ТУ-154 и AН-24Б", "Latn", "самолёт ТУ-154 и АН-24Б"),
        ("в 5-oм доме", None, "в 5-ом доме"),
    ],
)
def test_lookalikes_follow_their_neighbours(read, usual, meant):
    assert "".join(settled(read, usual)) == meant
