"""Collects Google Fonts' faces for signs: python recipes/gathering/sign_fonts.py STORE FOLDER"""

import re
import shutil
import sys
from pathlib import Path

from packages import google_font

FAMILIES = """
    abril-fatface acme alfa-slab-one allura amaranth amatic-sc anton archivo-black arvo audiowide bangers
    barlow-condensed berkshire-swash bevan black-ops-one boogaloo bowlby-one bree-serif bungee carter-one
    chewy cinzel cinzel-decorative comfortaa concert-one cookie copse courgette damion days-one fjalla-one
    fondamento fredoka fugaz-one germania-one gloria-hallelujah goblin-one graduate grand-hotel great-vibes
    holtwood-one-sc im-fell-english josefin-sans julius-sans-one kaushan-script knewave libre-baskerville
    lilita-one limelight lobster-two londrina-solid luckiest-guy macondo marcellus medievalsharp merienda
    michroma montserrat niconne norican oleo-script orbitron oswald pacifico passion-one patrick-hand
    patua-one permanent-marker philosopher pirata-one playball playfair-display poiret-one poppins
    racing-sans-one rammetto-one rancho righteous rock-salt rokkitt russo-one rye sancreek sansita satisfy
    shadows-into-light shrikhand sigmar-one smokum special-elite squada-one syncopate titan-one ultra
    uncial-antiqua unifrakturcook viga yellowtail yeseva-one
""".split()  # noqa: SIM905
STYLES = re.compile(r"_(400Regular|700Bold|700Bold_Italic|900Black)\.ttf")

if __name__ == "__main__":
    store, folder = map(Path, sys.argv[1:])
    store.mkdir(parents=True, exist_ok=True)
    for family in FAMILIES:
        (folder / family).mkdir(parents=True, exist_ok=True)
        for path in google_font(family, store).rglob("*.ttf"):
            if STYLES.search(path.name):
                shutil.copy(path, folder / family)
