#!/bin/sh
# Trains the reader of dbnet:mini: recipes/reader.sh SETS MATERIAL START RUN [OPTION...]
# SETS holds the four training sets. MATERIAL comes from latin_texts.py, fonts.py, sign_fonts.py and stroke_fonts.py.
# START is the run of pages.sh, whose page network stays as it is.
set -eu
sets=$1 material=$2 start=$3 run=$4
shift 4

# Each file has one share, and each naming is one more. English comes first, since the others borrow from it.
for name in en en en en en en en en en en en en en en en en en en en en en en en fr fr fr fr de de tr tr pl letters letters \
    forms forms forms forms forms forms forms forms forms codes codes codes codes digits digits \
    source source source source source python python python formulas formulas \
    fractions fractions accents accents; do
    set -- "$@" --words "$material/texts/$name.txt"
done
for file in "$material"/texts/*.txt; do set -- "$@" --words "$file"; done
for kind in office office office office office office office body body body \
    typewriter typewriter typewriter typewriter typewriter typewriter \
    handwriting handwriting handwriting handwriting handwriting handwriting \
    pens pens pens signs fraktur fraktur dots dots dots segments segments segments others; do
    set -- "$@" --fonts "$material/$kind"
done

for name in icdar2015 sroie sroie sroie real/print real/handwriting; do set -- "$@" "$sets/$name-train"; done

exec ocr train --model dbnet --weights "$start" --output "$run" --characters "$(cat "$material/alphabet.txt")" \
    --synthetic 0.74 --set reader_only=true --set documents=0.87 --set 'heights=[9,44]' --set decay=poly \
    --set strips=6 --set warm_up=100 --steps 66000 --rate 0.0015 "$@"
