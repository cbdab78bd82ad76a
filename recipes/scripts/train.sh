#!/bin/sh
# Trains the built-in reader of scripts further: recipes/scripts/train.sh SETS MATERIAL RUN [OPTION...]
# SETS holds the four training sets. MATERIAL comes from texts.py and fonts.py.
set -eu
sets=$1 material=$2 run=$3
shift 3

# Each file has one share, and each naming is one more. English comes first, since the others borrow from it.
texts="en en en vi vi vi ru ru ru-old ru-old kk kk el grc grc grc grc grc ko ko ko ko he he
    ar ar ar ar ar-old ar-old ar-old ar-old fa fa fa-old fa-old ur hi hi hi sa sa sa sa sa sa mr
    th th th th bn bn bn bn ta hy hy hy ka ka am am am am km km km km lo lo lo my my my my
    gu gu gu pa pa or or or te te te te te kn kn kn kn kn kn ml ml ml ml si si si si
    zh-cn zh-cn zh-cn zh-cn zh-tw zh-tw ja ja ja dz"
for name in $texts; do set -- "$@" --words "$material/texts/$name.txt"; done
for file in "$material"/texts/*.txt; do set -- "$@" --words "$file"; done
for kind in book book book body body body display; do set -- "$@" --fonts "$material/$kind"; done
for name in icdar2015 sroie real/print real/handwriting; do set -- "$@" "$sets/$name-train"; done

exec ocr train --model scripts --output "$run" --characters "$(cat "$material/alphabet.txt")" \
    --synthetic 0.965 --set blocks=8 --set documents=0.88 --steps 50000 --rate 0.0015 "$@"
