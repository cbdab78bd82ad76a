#!/bin/sh
# Trains the page network: recipes/pages.sh SETS MATERIAL SCRIPTS START RUN [OPTION...]
# SETS and MATERIAL are those of reader.sh, and SCRIPTS is the material of scripts/train.sh.
# START comes from start_dbnet.py. The reader stays as it is.
set -eu
sets=$1 material=$2 scripts=$3 start=$4 run=$5
shift 5

# Each file has one share, and each naming is one more. Noto has the scripts that the other fonts lack.
for name in en en en en en en en en en en en en fr de forms forms forms forms forms digits digits codes source python \
    zh zh zh ar ar ar ar ar ar hi hi; do
    set -- "$@" --words "$material/texts/$name.txt"
done
for file in "$material"/texts/*.txt; do set -- "$@" --words "$file"; done
# These stack marks above and below their letters, which would otherwise pass for lines of their own.
for name in kn kn kn te te ml si km my lo th gu pa or sa sa grc grc vi hy ka am; do
    set -- "$@" --words "$scripts/texts/$name.txt"
done
for kind in office office office office body body typewriter typewriter typewriter handwriting handwriting handwriting \
    pens dots signs signs fraktur segments segments arabic arabic arabic others; do
    set -- "$@" --fonts "$material/$kind"
done

exec ocr train "$sets/icdar2015-train" "$sets/icdar2015-train" "$sets/sroie-train" \
    --model dbnet --weights "$start" --output "$run" \
    --fonts /usr/share/fonts/truetype/noto --fonts /usr/share/fonts/opentype/noto --fonts "$scripts/book" \
    --set detector_only=true --set batch=4 --set crop=384 \
    --set 'heights=[9,80]' --set documents=0.7 --set warm_up=300 --synthetic 0.78 --rate 0.002 \
    --steps 149000 "$@"
