import json
import shutil

import numpy as np
import pytest
from PIL import Image

from support import EXPECTED, INPUTS, ocr

pytestmark = pytest.mark.fast


def test_eval_runs_a_model_and_draws_the_worst_images(weights_dir, reader, tmp_path):
    shutil.copy(INPUTS / "plain.png", tmp_path)
    polygons = [region.polygon for region in reader.detect(INPUTS / "plain.png").pages[0].regions]
    texts = [*EXPECTED["plain.png"]["pages"][0][:2], "The baker ordered 25 empty jars"]
    rows = [
        ",".join([*map(str, np.rint(p).astype(int).ravel()), text])
        for p, text in zip(polygons, texts, strict=True)
    ]
    (tmp_path / "gt_plain.txt").write_text("\n".join(rows))
    report = json.loads(
        ocr("eval", tmp_path, "--weights-dir", weights_dir, "--json", "--pictures", tmp_path / "worst").stdout
    )
    assert (
        report["unit"],
        report["detect"]["hmean"],
        report["spot"]["recall"],
        report["read"]["precision"],
    ) == ("line", 100, 66.67, 94.44)
    assert Image.open(tmp_path / "worst/01-plain.png.jpg").height > 2 * 233
    both = "eval", tmp_path, "--weights-dir", weights_dir, "-m", "dbnet:small", "-m", "dbnet:mini"
    _, _, small, mini = (row.split() for row in ocr(*both).stdout.splitlines())
    assert (small[:4], mini[0]) == (["dbnet:small", "100.0", "66.7", "94.4"], "dbnet:mini")
