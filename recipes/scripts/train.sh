#!/bin/sh
# Trains the built-in reader of scripts: recipes/scripts/train.sh SETS MATERIAL RUN [OPTION...]
# SETS holds icdar2015-train and sroie-train. MATERIAL comes from texts.py and fonts.py.
set -eu
sets=$1 material=$2 run=$3
shift 3

# Each naming is a share. English comes first, since the others borrow their Latin words from it.
texts="en en vi vi vi vi ru el ko ko ko ko ko ko ar ar ar ar ar ar ar ar ar he he hi hi hi hi mr mr
    th th th th th th bn bn bn bn bn bn ta zh zh zh zh zh ja ja
    ka ka am am km km hy hy lo lo my gu pa kn ml or te si dz"
for name in $texts; do set -- "$@" --words "$material/texts/$name.txt"; done
for file in "$material"/texts/*.txt; do
    [ "$file" = "$material/texts/en.txt" ] || set -- "$@" --words "$file"
done
for kind in book book book body body body display; do set -- "$@" --fonts "$material/$kind"; done

exec ocr train "$sets/icdar2015-train" "$sets/sroie-train" --model scripts --output "$run" \
    --characters "$(cat "$material/alphabet.txt")" "$@"
