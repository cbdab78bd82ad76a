"""Which models the server holds, and for how long."""

import gc
import importlib
import weakref

import pytest

from ocrcli.catalog import Script
from ocrcli.errors import UsageError
from ocrcli.models.choice import ModelChoice
from ocrcli.plugin import Task
from ocrcli.server.models import CALM_ROUNDS, RENEWAL_REQUESTS, Models
from support import ROOT


@pytest.fixture
def fakes(monkeypatch):
    """The fake plugins. `shade` has weights of its own for Greek."""
    monkeypatch.syspath_prepend(ROOT / "tests/fakes")
    module = importlib.import_module("fake_plugins")
    greek = Script(("el",), {"finder": module.pinned.catalog.variants["a"].files["finder"]})
    monkeypatch.setitem(module.shade.catalog.scripts, "greek", greek)
    return module


def models_of(name, threads=1, weights_dir=None, notify=print):
    return Models(
        ModelChoice(name, Task.SPOT, device="cpu", threads=threads, weights_dir=weights_dir), notify
    )


def pool_of(models, lang=None):
    with models.borrowed(lang) as pool:
        return weakref.ref(pool)


def calm_down(models):
    for _ in range(CALM_ROUNDS):
        models.tidy()
    gc.collect()


def copies_of(kind):
    gc.collect()
    return sum(type(each) is kind for each in gc.get_objects())


def test_one_copy_is_held_whatever_the_load(fakes):
    others = copies_of(fakes.Shade)
    models = models_of("shade", threads=2)
    first = pool_of(models)
    assert (models.tidy(), copies_of(fakes.Shade) - others) == (False, 1)
    with models.borrowed(None), models.borrowed(None):
        assert not models.tidy()  # Two requests are still using the first copy.
        assert (second := pool_of(models))() is not first()
    assert (models.tidy(), copies_of(fakes.Shade) - others, first()) == (True, 1, None)
    calm_down(models)
    assert (copies_of(fakes.Shade) - others, second()) == (1, None)


@pytest.mark.usefixtures("fakes")
@pytest.mark.parametrize("threads", [1, 2])
def test_a_copy_is_renewed_once_it_has_worked_much_and_is_idle(threads):
    first = pool_of(models := models_of("shade", threads))
    for _ in range(2):
        calm_down(models)
    for _ in range(RENEWAL_REQUESTS + CALM_ROUNDS):
        assert pool_of(models)() is first()
        models.tidy()
    calm_down(models)
    assert first() is None
    second = pool_of(models)
    for _ in range(2):
        calm_down(models)
    assert second() is pool_of(models)()


def test_a_model_that_can_not_be_loaded_again_is_kept(fakes, monkeypatch):
    models = models_of("shade", threads=2, notify=(told := []).append)
    monkeypatch.setattr(fakes.Shade, "__init__", lambda *_: 1 / 0)
    with models.borrowed(None) as pool, models.borrowed(None):
        calm_down(models)
    assert (pool_of(models)() is pool, sum("stays as it is" in each for each in told)) == (True, 1)


@pytest.mark.parametrize("name", ["shade", "composed"])
def test_a_languages_model_is_held_only_while_it_is_wanted(fakes, name, tmp_path):
    (path := tmp_path / "maker/model/finder.bin").parent.mkdir(parents=True)
    path.write_bytes(fakes.PINNED_BYTES)
    models = models_of(name, weights_dir=tmp_path)
    own, greek = pool_of(models), pool_of(models, "el")
    assert pool_of(models, "en")() is own() is not greek() is pool_of(models, "ell+eng")()
    calm_down(models)
    assert (greek(), pool_of(models)()) == (None, own())


@pytest.mark.usefixtures("fakes")
def test_a_language_that_can_not_be_fetched_is_the_requests_fault(monkeypatch):
    monkeypatch.setattr("huggingface_hub.is_offline_mode", lambda: True)
    models = models_of("shade", notify=(told := []).append)
    with pytest.raises(UsageError, match="no weights for the language 'el'"):
        pool_of(models, "el")
    assert "Can't fetch maker/model/finder.bin" in told[-1]
