"""The characters that the reader of scripts learns."""

import unicodedata

from ocrcli.training.synthetic.prose import PUNCTUATION
from ocrcli.weights.description import ASCII


def span(first: int, last: int) -> str:
    return "".join(c for c in map(chr, range(first, last + 1)) if unicodedata.category(c) != "Cn")


def spans(ranges: str) -> str:
    """From code points and their ranges in hexadecimal, such as "531-556 58a"."""
    ends = ([int(end, 16) for end in each.split("-")] for each in ranges.split())
    return "".join(span(each[0], each[-1]) for each in ends)


HARAKAT, NIQQUD = spans("64b-652"), spans("5b4-5b9 5b0-5b2 5bb-5bc 5c1-5c2")
_CASED = {
    "Latin": "àáâãäåāăąçčőżơạảșßæøœđłıðþ",
    "Cyrillic": spans("430-45f") + "ґәғқңөұүһҳҷҗѣѳѵ",
    "Greek": spans("3b1-3c9"),
    "Armenian": spans("561-587"),
    "Georgian": spans("10d0-10f0"),
}
_CASELESS = {
    "signs": "§®±₹₪₩₽₴฿₫¿¡→「」『』½¼¾",
    "joiners": spans("200c-200d"),
    "Greek": spans("313-314 342 345"),
    "Armenian": spans("55b-55e 589"),
    "Hangul": spans("1100-1112 1161-1175 11a8-11c2"),
    "Arabic": spans("621-63a 641-64a 660-66a 670 6f0-6f9") + HARAKAT + "،؛؟۔پچژکگیٹڈڑںھہۂۃےۓۀ",
    "Hebrew": spans("5d0-5ea 5be") + NIQQUD,
    "Devanagari": spans("901-903 905-939 93c-94d 950 960 964-970 972"),
    "Bengali": spans("981-9d7 9e6-9f1 9f3"),
    "Gurmukhi": spans("a02-a4d a5c a66-a74"),
    "Gujarati": spans("a81-a8b a8d-ac3 ac5-acd ae6-aef"),
    "Odia": spans("b01-b0b b0f-b43 b47-b4d b56-b57 b5f b66-b6f b71"),
    "Tamil": spans("b83-bcd bd7"),
    "Telugu": spans("c01-c03 c05-c0b c0e-c33 c35-c39 c3e-c43 c46-c4d c56 c66-c6f"),
    "Kannada": spans("c82-c83 c85-c8b c8e-cb9 cbd-cc3 cc6-ccd cd5-cd6 cde ce6-cef"),
    "Malayalam": spans("d02-d03 d05-d0b d0e-d28 d2a-d39 d3e-d43 d46-d4d d57 d7a-d7e"),
    "Sinhala": spans("d82-d8d d91-ddf df2"),
    "Thai": spans("e01-e39 e40-e4d e50-e59"),
    "Lao": spans("e81-e82 e84 e87-e88 e8a e8d e94-e97 e99-e9f ea1-ea3 ea5 ea7 eaa-eab ead-eb9 ebb-ecd")
    + spans("ed0-ed9 edc-edd"),
    "Myanmar": spans("1000-1021 1023-1027 1029-1032 1036-104f"),
    "Ethiopic": spans("1200-1357 1361-1367"),
    "Khmer": spans("1780-179c 179f-17a2 17a5-17a7 17a9-17b3 17b6-17d0 17d2 17d4-17d7 17db 17e0-17e9"),
}
ALPHABET = "".join(
    (ASCII, PUNCTUATION, *(each + each.upper() for each in _CASED.values()), *_CASELESS.values())
)

#: What the reader of Chinese and Japanese learns beside the Han characters of its texts.
BESIDE_HAN = "".join(
    (
        ASCII + PUNCTUATION + "、。々〇〈〉《》「」『』【】〔〕〜・ー！（），：；？￥※→○●□■℃±÷",
        spans("2460-2469 3041-3093 30a1-30f6"),
    )
)
