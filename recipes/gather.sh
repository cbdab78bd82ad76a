#!/bin/sh
# Installs the fonts and word lists that the built-in weights learned from, and links them into DIR.
# For Debian 12, as root: recipes/gather.sh DIR
set -eu
target=$1

link() {
    folder=$target/$1
    shift
    for name in "$@"; do
        mkdir -p "$folder/$name"
        dpkg --listfiles "fonts-$name" | grep -E '\.(ttf|otf)$' | grep -viE 'math|initials|sc[0-9-]|outline|tamil|lcd|symbol|guides' |
            while read -r file; do ln -sf "$file" "$folder/$name/"; done
    done
}

office="liberation dejavu-core dejavu-extra freefont-ttf texgyre crosextra-carlito crosextra-caladea courier-prime
    open-sans roboto-unhinted"
others="lato comic-neue lobster cabin cantarell comfortaa dosis quicksand league-spartan vollkorn ebgaramond inconsolata
    hack anonymous-pro mononoki ocr-b b612 play kaushanscript dancingscript leckerli-one cabinsketch yanone-kaffeesatz
    oxygen paratype roboto-slab tuffy goudybookletter lindenhill fanwood karla sora manrope adf-gillius adf-universalis
    adf-baskervald adf-romande jura okolaks routed-gothic 3270 agave bebas-neue averia-sans-gwf averia-serif-gwf
    cherrybomb rufscript"

apt-get install --yes --no-install-recommends wamerican-small $(printf 'fonts-%s ' $office $others)
link office $office
link others $others
cp /usr/share/dict/american-english-small "$target/dictionary.txt"
# Running English, for its short and frequent words.
(cd /usr/share/common-licenses && cat Apache-2.0 CC0-1.0 GFDL-1.3 GPL-3 MPL-2.0) > "$target/prose.txt"
