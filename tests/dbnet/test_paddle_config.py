"""PaddlePaddle's `inference.yml`."""

import pytest

from ocrcli.errors import WeightsError
from ocrcli_dbnet import paddle_config
from support import shared

pytestmark = pytest.mark.fast


@pytest.mark.parametrize(("variant", "classes", "wide_space"), [("tiny", 6906, 617), ("small", 18710, 1749)])
def test_the_published_character_lists(variant, classes, wide_space):
    alphabet = paddle_config.alphabet(shared(f"hub/PP-OCRv6_{variant}_rec_onnx/inference.yml"))
    assert len(set(alphabet)) == len(alphabet) == classes
    assert (alphabet[0], alphabet[wide_space], alphabet[-1]) == ("", "\u3000", " ")
    assert set("'\\0~") < set(alphabet)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_settings_file_as_windows_saves_it(encoding, tmp_path):
    (tmp_path / "a.yml").write_bytes(
        "PostProcess:\r\n  character_dict:\r\n  - 1\r\n  - ~\r\n  - é\r\n".encode(encoding)
    )
    assert paddle_config.alphabet(tmp_path / "a.yml") == ["", "1", "~", "é", " "]


@pytest.mark.parametrize("text", ["", "Global: {}", "<html>: [", "PostProcess: {character_dict: abc}"])
def test_a_wrong_settings_file(text, tmp_path):
    (tmp_path / "a.yml").write_text(text)
    with pytest.raises(WeightsError, match=r"a\.yml is not"):
        paddle_config.alphabet(tmp_path / "a.yml")
