"""What is checked and decided before the first step."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import safetensors.torch
import torch

from ocrcli.engines.devices import Device
from ocrcli.errors import InputError, OcrError, UsageError, WeightsError
from ocrcli.nn.resnet import BACKBONES, _imagenet_name
from ocrcli.training import loop
from ocrcli.training.batches import as_batch, batches
from ocrcli.training.request import Request
from ocrcli.training.setup import set_up
from ocrcli.weights.description import ASCII, read_description
from ocrcli_abcnetv2.loading import stages_of
from ocrcli_abcnetv2.network import build_stages
from ocrcli_dbnet.settings import Settings

SMALL = ["crop=64", "heights=[16, 30]", "batch=2", "synthetic=0"]


def first_batch(run):
    return as_batch(run.trainer.batches(run.material, np.random.default_rng(0), 1)[0], torch.device("cpu"))


@pytest.fixture
def run(labelled, tmp_path):
    def prepared(*changes, notify=lambda notice: None, **fields):
        request = Request(
            [labelled], tmp_path / "run", "dbnet", "mini", None, None, [], None, [], [], [*SMALL, *changes]
        )
        return set_up(replace(request, **fields), Device("cpu", 2, exact=False), notify)

    return prepared


@pytest.fixture
def relabelled(labelled, tmp_path):
    def copy(**changes):
        folder = shutil.copytree(labelled, tmp_path / "set")
        samples = [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]
        for region in (region for sample in samples for region in sample["regions"]):
            region |= {key: change(region.get(key)) for key, change in changes.items()}
        (folder / "labels.jsonl").write_text("\n".join(map(json.dumps, samples)))
        return folder

    return copy


@pytest.mark.parametrize(
    ("changes", "fields", "message"),
    [
        (["colour=red"], {}, "no setting 'colour'"),
        (["batch=many"], {}, "batch must be a whole number"),
        (["rate=nan"], {}, "rate must be a number"),
        (["backbone=vgg"], {}, "light or resnet18 or resnet50"),
        (["crop=100"], {}, "multiple of 32"),
        (["shrink_ratio=2"], {}, "between 0 and 1"),
        (["batch=1"], {"model": "abcnetv2", "recipe": "resnet50"}, "Raise batch or crop"),
        ([], {"recipe": "huge"}, "no recipe 'huge'"),
        ([], {"recipe": None, "model": "dbnet:small"}, "published as ONNX"),
        ([], {"sets": []}, "nothing to train on"),
        ([], {"characters": " "}, "no character"),
    ],
)
def test_mistakes_are_named(run, changes, fields, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        run(*changes, **fields)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"polygon": lambda points: (np.array(points) * 10).tolist()}, "lies outside it"),
        ({"polygon": lambda points: (np.array(points) / 96).tolist()}, "not as shares"),
        ({"ignore": lambda _: True}, "no legible label"),
    ],
)
def test_labels_that_cannot_be_meant(run, relabelled, changes, message):
    with pytest.raises(InputError, match=message):
        run(sets=[relabelled(**changes)])


def test_a_damaged_image_is_found_before_the_first_step(run, relabelled):
    ((folder := relabelled()) / "2.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    with pytest.raises(InputError, match=r"2\.png"):
        run(sets=[folder])


def test_a_folder_in_use_is_left_alone(run, labelled):
    with pytest.raises(UsageError, match="in use"):
        run(output=labelled)


def test_labels_in_capitals_teach_no_case_unless_they_are_all_there_is(run, relabelled, labelled):
    capitals = relabelled(text=str.upper)
    assert not run(sets=[capitals]).material.examples[0].marks[0].caseless
    assert [each.marks[0].caseless for each in run(sets=[capitals, labelled]).material.examples[::3]] == [
        True,
        False,
    ]


def test_labels_outside_a_chosen_alphabet_teach_detection_only(run):
    notices = []
    prepared = run(characters="0123456789\n", notify=notices.append)
    assert prepared.trainer.alphabet == " 0123456789"
    assert [mark.text for mark in prepared.material.examples[1].marks] == ["42", None]
    assert any("outside the alphabet" in notice for notice in notices)


@pytest.mark.parametrize(
    ("model", "name"), [("dbnet", "recogniser.classify.weight"), ("abcnetv2:mini", "ctc.weight")]
)
def test_fine_tuning_keeps_what_is_known_of_each_character(run, relabelled, model, name):
    before = run(model=model, recipe=None, characters="abc")
    after = run(model=model, recipe=None, sets=[relabelled(text=lambda text: text + "ő")])
    assert "ő" in after.trainer.alphabet or "\u030b" in after.trainer.alphabet
    rows = [each.network.state_dict()[name][each.trainer.classes().index("b")] for each in (before, after)]
    assert torch.equal(*rows)
    assert not torch.equal(rows[0], run(model=model, characters="abc").network.state_dict()[name][2])


@pytest.mark.parametrize("plugin", ["dbnet", "abcnetv2"])
def test_a_new_resnet_starts_from_imagenet(run, plugin, tmp_path):
    imagenet = BACKBONES["resnet18"]().eval()
    (folder := tmp_path / "timm/resnet18.a1_in1k").mkdir(parents=True)
    state = {_imagenet_name(name): tensor for name, tensor in imagenet.state_dict().items()}
    assert {"conv1.weight", "layer2.0.downsample.1.bias", "layer4.1.bn2.running_var"} < state.keys()
    safetensors.torch.save_file(state, folder / "model.safetensors")
    prepared = run("backbone=resnet18", model=plugin, recipe="resnet50", weights_dir=tmp_path)
    centred = 50 * torch.randn(1, 3, 64, 64)
    standardised = centred / torch.tensor([58.395, 57.12, 57.375])[:, None, None]
    ours = prepared.network.detector.backbone.eval()(standardised if plugin == "dbnet" else centred.flip(1))
    torch.testing.assert_close(ours, imagenet(standardised), atol=1e-4, rtol=1e-4)

    prepared.trainer.prepare(prepared.network)
    batch = first_batch(prepared)
    sum(prepared.trainer.losses(prepared.network, batch).values()).backward()
    assert all(p.grad.isfinite().all() for p in prepared.network.parameters() if p.requires_grad)


@pytest.mark.parametrize("plugin", ["dbnet", "abcnetv2"])
def test_mixed_precision_gives_nearly_the_same_losses(run, plugin):
    prepared = run(model=plugin, recipe=None)
    batch = first_batch(prepared)
    prepared.network.eval()
    exact = prepared.trainer.losses(prepared.network, batch)
    with torch.autocast("cpu", torch.bfloat16):
        mixed = prepared.trainer.losses(prepared.network, batch)
    sum(mixed.values()).backward()
    torch.testing.assert_close(mixed, exact, atol=0.05, rtol=0.1)


def test_worker_processes_draw_the_same_batches(run):
    prepared = run("synthetic=0.5", "steps=20")
    alone, with_workers = (
        list(batches(prepared.trainer, prepared.material, 3, workers)) for workers in (0, 1)
    )
    assert len(alone) == 17
    np.testing.assert_equal(with_workers, alone)


def test_synthetic_text_is_marked_as_the_sets_are(run, relabelled):
    assert not run("synthetic=0.5").material.painter.by_line
    assert run("synthetic=0.5", sets=[relabelled(text=lambda text: f"{text} up")]).material.painter.by_line


def test_a_diverged_run_saves_nothing(run, tmp_path):
    prepared = run("steps=5")
    torch.nn.init.constant_(prepared.network.detector.kernels.bias, torch.nan)
    with pytest.raises(OcrError, match="no longer a number"):
        loop.train(prepared, lambda step, values: None)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"zoom": "2"}, "zoom must be a number"),
        ({"zoom": 1e9}, "zoom must be from"),
        ({"zom": 1}, "no setting zom"),
    ],
)
def test_an_edited_description_is_checked(settings, message, tmp_path):
    settings = {"pixel_threshold": 0.3, "region_threshold": 0.5} | settings
    (tmp_path / "a.json").write_text(json.dumps({"schema": 1, "settings": settings, "alphabet": "ab"}))
    with pytest.raises(WeightsError, match=message):
        read_description(tmp_path / "a.json", Settings)


@pytest.mark.hub
def test_the_real_imagenet_weights_fit(run, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    assert run(recipe="resnet18").network.detector.backbone.stem.norm.num_batches_tracked > 0


@pytest.mark.parametrize("recipe", ["mini", None])
def test_a_run_resumes_as_it_began_when_the_recipe_or_the_built_in_weights_have_changed(
    run, recipe, tmp_path
):
    old = run(
        "reader_blocks=0",
        "reader_words=128",
        "min_text_score=0.5",
        model="abcnetv2",
        recipe=recipe,
        characters="abcfox",
    )
    identity = {key: value for key, value in old.folder.identity.items() if not key.startswith("reader_")}
    identity["model"] = "abcnetv2" if recipe else "abcnetv2 0123abcd"
    replace(old.folder, identity=identity).save(old.trainer, old.network, [], {"step": 1})
    resumed = run(model="abcnetv2", recipe=recipe, characters="abcfox")
    assert resumed.trainer.settings == old.trainer.settings
    resumed.network.load_state_dict(resumed.folder.checkpoint()["network"])
    with pytest.raises(UsageError, match="differs in: min_text_score"):
        run("min_text_score=0.6", model="abcnetv2", recipe=recipe, characters="abcfox")


def test_a_run_with_a_crnn_resumes_whatever_the_built_in_reader_is(run):
    old = run("reader_blocks=0", "reader_channels=8", "synthetic=0.5")
    newer = "reader_blocks", "plan.reader_only", "plan.detector_only"
    identity = {key: value for key, value in old.folder.identity.items() if key not in newer}
    identity["model"], identity["plan.rate"] = "dbnet 0123abcd", 0.001
    replace(old.folder, identity=identity).save(old.trainer, old.network, [], {"step": 1})
    resumed = run("synthetic=0.5", "rate=0.001", recipe=None)
    assert (resumed.trainer.settings, resumed.trainer.alphabet) == (old.trainer.settings, ASCII + "ë")
    resumed.network.load_state_dict(resumed.folder.checkpoint()["network"])
    np.testing.assert_equal(*(first_batch(each)["rows"].numpy() for each in (old, resumed)))


def test_another_recipe_does_not_resume_a_run(run):
    old = run("backbone=light", recipe="resnet18")
    old.folder.save(old.trainer, old.network, [], {"step": 1})
    with pytest.raises(UsageError, match="differs in: backbone"):
        run(recipe="resnet50")


@pytest.mark.parametrize("decoder", ["attention", "ctc"])
def test_a_trained_abcnet_has_just_the_stages_that_are_run(run, decoder):
    trained = run(f"decoder={decoder}", "auxiliary_ctc=true", model="abcnetv2")
    trained.folder.save(trained.trainer, trained.network, [], {"step": 1})
    settings = trained.trainer.settings
    stages = build_stages(trained.folder.path / "model.safetensors", settings, released=False)
    assert stages.keys() == stages_of(settings).keys()


@pytest.mark.parametrize("model", ["abcnetv2", "scripts"])
def test_only_dbnet_trains_its_detector_alone(run, model):
    with pytest.raises(UsageError, match="can't train its detector alone"):
        run("detector_only=true", model=model)
