"""The networks' sizes, and the scripts that they tell apart."""

from dataclasses import dataclass

from ocrcli.writing.scripts import COMMON, LATIN, UNKNOWN, VIETNAMESE

#: The order is that of the stored weights' rows. Any other script is taught as UNKNOWN.
SCRIPTS = (
    *(COMMON, UNKNOWN, LATIN, VIETNAMESE, "Hani", "Hira", "Kana"),
    *("Cyrl", "Grek", "Hang", "Arab", "Hebr", "Deva", "Thai", "Beng", "Taml"),
    *("Armn", "Geor", "Ethi", "Khmr", "Laoo", "Mymr", "Tibt", "Sinh"),
    *("Gujr", "Guru", "Knda", "Mlym", "Orya", "Telu"),
)


@dataclass(frozen=True, slots=True)
class Settings:
    channels: int = 160  # of the reader
    blocks: int = 6  # each widens what a frame sees by about a letter and a half on either side

    def __post_init__(self) -> None:
        if min(self.channels, self.blocks) <= 0 or self.channels % 8:
            raise ValueError("blocks must be above 0, and channels a multiple of 8")
