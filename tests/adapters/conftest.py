import pytest


@pytest.fixture(autouse=True)
def built_in_model(monkeypatch):
    monkeypatch.setenv("OCR_MODEL", "dbnet:mini")
    monkeypatch.setenv("OMP_THREAD_LIMIT", "1")  # Tesseract's threads spin on a busy machine.
