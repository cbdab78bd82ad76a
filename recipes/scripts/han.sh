#!/bin/sh
# Trains a reader of Chinese and Japanese, for --recogniser: recipes/scripts/han.sh MATERIAL RUN [OPTION...]
# MATERIAL comes from han_texts.py, and from fonts.py with han_families.toml.
set -eu
material=$1 run=$2
shift 2

# Each naming is a share. English comes first, since the others borrow their Latin words from it.
for name in en zh-cn zh-cn zh-cn zh-cn zh-cn zh-tw zh-tw zh-tw ja ja ja ja; do
    set -- "$@" --words "$material/texts/$name.txt"
done

exec ocr train --model scripts --output "$run" --characters "$(cat "$material/alphabet.txt")" \
    --fonts "$material/book" --fonts "$material/body" \
    --set documents=0.9 --set 'heights=[16,56]' --steps 30000 --rate 0.002 "$@"
