#!/bin/sh
# Trains the first stage of abcnetv2:mini: recipes/mini.sh SETS MATERIAL RUN [OPTION...]
# SETS holds icdar2015-train, MATERIAL comes from gather.sh, and RUN is the folder to train in.
set -eu
sets=$1 material=$2 run=$3
shift 3

# The dictionary is named twice, for a double share.
exec ocr train "$sets/icdar2015-train" --model abcnetv2 --recipe mini --output "$run" --set reader_blocks=0 \
    --characters "$(python -c 'print(bytes(range(33, 127)).decode())')" \
    --fonts "$material/office" --fonts "$material/others" \
    --words "$material/dictionary.txt" --words "$material/dictionary.txt" --words "$material/prose.txt" "$@"
