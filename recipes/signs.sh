#!/bin/sh
# Trains the built-in ABCNet further, with a word reader: recipes/signs.sh SETS MATERIAL FIRST RUN [OPTION...]
# FIRST is the run of mini.sh. MATERIAL also has signs/ from sign_fonts.py, and texts/ from texts.py.
set -eu
sets=$1 material=$2 first=$3 run=$4
shift 4

ascii=$(python -c 'print(bytes(range(33, 127)).decode())')
accented="ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜŒĄĆČĘĚĞŁŘŚŞŠŻŽàáâãäåæçèéêëìíîïñòóôõöøùúûüœąćčęěğłřśşšżžß£€°"
[ -d "$run.start" ] || python "$(dirname "$0")/graft_word_reader.py" "$first" "$run.start" "$ascii$accented"

# Each naming is a share.
for name in dictionary dictionary texts/en texts/en texts/latin; do set -- "$@" --words "$material/$name.txt"; done
for kind in office others signs; do set -- "$@" --fonts "$material/$kind"; done

exec ocr train "$sets/icdar2015-train" --model abcnetv2 --weights "$run.start" --output "$run" \
    --steps 9200 --rate 0.001 --set batch=3 --set reader_words=144 --set warm_up=100 "$@"
