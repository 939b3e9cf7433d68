import functools
import hashlib
import json
import logging
import shutil
import subprocess
import sys
import threading
import warnings
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import load_file, save_file
from transformers import LlamaForCausalLM

from fairnb.messages import InputError
from fairnb.models import (
    Steering,
    fetch_model,
    float32_twin,
    load_model,
    loading,
    local,
    recommend,
    steer,
    token_pairs,
)
from fairnb.models._engine import engine
from tests.models.tiny import assert_same, save_model

pytestmark = pytest.mark.usefixtures("empty_cache")

COMMIT = "a" * 40
MODELOPT = {"model_type": "llama", "quantization_config": {"quant_method": "modelopt"}}


class Hub(BaseHTTPRequestHandler):
    """As much of the hub as a download uses."""

    def do_GET(self):
        path, files = self.path.partition("?")[0], self.server.files
        self.server.asked.append(path)
        if "/acme/gated/resolve" in path:
            return self.answer(403, b"{}", {"X-Error-Code": "GatedRepo"})
        if "/barred/" in path or "/acme/narrow/resolve" in path:
            return self.answer(403, b"{}", {"X-Error-Message": "Enable access to gated repos"})
        if "/acme/" not in path:
            return self.answer(404, b"{}", {"X-Error-Code": "RepoNotFound"})
        if any(f"/{revision}" in path for revision in self.server.unknown):
            return self.answer(404, b"{}", {"X-Error-Code": "RevisionNotFound"})
        if "/tree/" in path:
            tree = [{"type": "file", "path": name, "size": 1, "oid": name} for name in files]
            return self.answer(200, json.dumps(tree).encode(), {})
        if path.startswith("/api/"):
            info = {"id": "acme/tiny", "sha": self.server.commit}
            info["siblings"] = [{"rfilename": name} for name in files]
            return self.answer(200, json.dumps(info).encode(), {})
        commit = {"X-Repo-Commit": COMMIT if COMMIT in path else self.server.commit}
        if (body := files.get(path.split("/", 5)[5])) is None:
            said = {} if self.server.mirror else {"X-Error-Code": "EntryNotFound", **commit}
            return self.answer(404, b"", said)
        tag = f'"{hashlib.sha256(body).hexdigest()}"'
        return self.answer(200, body, {"ETag": tag, **commit})

    do_HEAD = do_GET

    def answer(self, status, body, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tiny_folder, tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.asked, server.files = [], {f.name: f.read_bytes() for f in tiny_folder.iterdir()}
    server.files |= dict.fromkeys(["onnx/model.onnx", "pytorch_model.bin", "tf_model.h5"], b"x")
    server.files |= dict.fromkeys(["all_results.json", "trainer_state.json", "train.py"], b"{}")
    server.commit, server.unknown = COMMIT, ["v9"]
    server.mirror = True  # it does not say why it answers 404
    url = f"http://127.0.0.1:{server.server_port}"
    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def edited(folder, tmp_path, **settings):
    copy = shutil.copytree(folder, tmp_path / "edited")
    config = json.loads((copy / "config.json").read_text())
    (copy / "config.json").write_text(json.dumps(config | settings))
    return copy


def test_only_the_needed_files_are_downloaded_and_only_once(hub, tiny_folder, probes):
    files = fetch_model("acme/tiny")
    assert {f.name for f in files.folder.iterdir()} == {f.name for f in tiny_folder.iterdir()}
    hub.asked.clear()
    llm = load_model("acme/tiny")
    recommend(llm, probes)
    assert llm.describe()["revision"] == COMMIT and hub.asked == []


CHAT_FILES = ["chat_template.jinja", "generation_config.json", "tokenizer_config.json"]


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json", *CHAT_FILES])
def test_a_half_filled_cache_is_completed(hub, file):
    lost = fetch_model("acme/tiny").folder / file
    lost.unlink()
    fetch_model("acme/tiny")
    assert lost.read_bytes() == hub.files[file]


def test_a_half_filled_cache_keeps_its_commit_when_the_hub_has_moved_on(hub):
    (fetch_model("acme/tiny").folder / "chat_template.jinja").unlink()
    hub.commit = "b" * 40
    files = fetch_model("acme/tiny")
    assert files.revision == COMMIT and (files.folder / "chat_template.jinja").is_file()


def test_a_half_filled_cache_is_completed_by_a_mirror_that_lacks_its_commit(hub):
    (fetch_model("acme/tiny").folder / "chat_template.jinja").unlink()
    hub.commit, hub.unknown = "b" * 40, [COMMIT]
    assert load_model("acme/tiny").encoder.tokenizer.chat_template


def test_a_half_filled_cache_that_cannot_be_completed_says_what_it_lacks(hub, monkeypatch, capsys):
    (fetch_model("acme/tiny").folder / "chat_template.jinja").unlink()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert fetch_model("acme/tiny").revision == COMMIT
    assert "has no chat_template.jinja" in capsys.readouterr().err


def test_a_model_with_no_chat_template_is_not_asked_for_one_again(hub):
    del hub.files["chat_template.jinja"]
    fetch_model("acme/tiny")
    hub.asked.clear()
    assert fetch_model("acme/tiny").revision == COMMIT and hub.asked == []


def test_a_copy_of_the_cache_at_another_path_lacks_nothing(hub, tmp_path, monkeypatch, capsys):
    del hub.files["chat_template.jinja"]
    fetch_model("acme/tiny")
    shutil.copytree(tmp_path / "hub", tmp_path / "copy")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "copy"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setenv("FAIRNB_CACHE", str(tmp_path / "another"))
    assert fetch_model("acme/tiny").folder.is_relative_to(tmp_path / "copy")
    assert "has no" not in capsys.readouterr().err


def test_a_cache_with_no_listing_is_asked_about_once_and_only_for_what_it_may_lack(hub):
    folder = fetch_model("acme/tiny").folder
    shutil.rmtree(folder.parents[1] / "trees")
    hub.asked.clear()
    assert fetch_model("acme/tiny").folder == folder and hub.asked == []
    (folder / "chat_template.jinja").unlink()
    assert (fetch_model("acme/tiny").folder / "chat_template.jinja").is_file()


def test_a_model_in_another_format_is_told_to_be_served(hub):
    hub.files = {"model.gguf": b"x", "README.md": b"x"}
    with pytest.raises(InputError, match="GGUF.*serve"):
        fetch_model("acme/gguf")
    assert not any(path.endswith(".gguf") for path in hub.asked)


def test_a_mirror_may_list_files_that_it_does_not_give(hub):
    hub.files |= dict.fromkeys(["all_results.json", "eval_results.txt", "merges.txt"])
    llm = load_model("acme/tiny")
    assert llm.describe()["revision"] == COMMIT and llm.encoder.tokenizer.chat_template
    assert not any("results" in path for path in hub.asked)


@pytest.mark.parametrize(
    "file", ["config.json", "model.safetensors", "tokenizer.json", *CHAT_FILES]
)
@pytest.mark.parametrize("mirror", [True, False])
def test_a_needed_file_that_the_hub_does_not_give_is_named(hub, file, mirror):
    hub.files[file], hub.mirror = None, mirror
    with pytest.raises(InputError, match=file) as error:
        fetch_model("acme/tiny")
    assert "network" not in str(error.value)


def test_split_weights_are_fetched_by_their_index(hub):
    parts = {"a": "model-1.safetensors", "b": "model-2.safetensors"}
    del hub.files["model.safetensors"]
    hub.files["model.safetensors.index.json"] = json.dumps({"weight_map": parts}).encode()
    hub.files |= dict.fromkeys([*parts.values(), "model-old.safetensors"], b"x")
    found = fetch_model("acme/tiny").folder.glob("*.safetensors")
    assert {file.name for file in found} == set(parts.values())


def test_a_models_own_code_is_fetched_only_if_its_settings_name_some(hub):
    config = json.loads(hub.files["config.json"]) | {"auto_map": {"AutoConfig": "own.Config"}}
    hub.files |= {"config.json": json.dumps(config).encode(), "own.py": b"pass"}
    assert (fetch_model("acme/tiny").folder / "own.py").is_file()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("nobody/nothing", {}, "neither a folder nor a model"),
        ("barred/model", {}, "403.*Enable access"),
        ("acme/narrow", {}, "403.*Enable access"),
        ("not a name!", {}, "neither a folder nor a model"),
        ("./no/such/folder", {}, "not a folder"),
        ("acme/gated", {}, "gated.*HF_TOKEN"),
        ("acme/tiny", {"revision": "v9"}, "no revision 'v9'"),
        ("acme/tiny", {"dtype": "float23"}, "Did you mean 'float32'"),
        ("acme/tiny", {"device": "gpu"}, "no device 'gpu'"),
        ("acme/tiny", {"device": "xpu"}, "no device 'xpu'"),
        ("acme/tiny", {"device": "cuda:99"}, "not available"),
    ],
)
def test_a_wrong_name_or_option_gets_one_clear_message(hub, name, options, message):
    with pytest.raises(InputError, match=message):
        load_model(name, **options)


def test_no_network_is_named(hub, monkeypatch):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(InputError, match="not on this machine.*fairnb fetch"):
        load_model("acme/tiny")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="not on this machine.*fairnb fetch"):
        load_model("acme/tiny")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"config.json": b'{"model_type": "t5", "is_encoder_decoder": true}'}, "encoder-decoder"),
        ({"config.json": b'{"model_type": "bert", "architectures": ["BertModel"]}'}, "causal"),
        ({"config.json": b'{"model_type": "next_year"}'}, "'next_year'.*newer transformers"),
        ({"adapter_config.json": b"{}"}, "has an adapter"),
        ({"config.json": json.dumps(MODELOPT).encode()}, "quantised by 'modelopt'"),
        ({"tokenizer.json": None}, "needs tokenizer.json"),
    ],
)
def test_an_unfit_model_is_refused_before_its_weights_are_downloaded(hub, files, message):
    hub.files |= files
    with pytest.raises(InputError, match=message):
        load_model("acme/unfit")
    assert not any(path.endswith(".safetensors") for path in hub.asked)


def test_a_template_that_is_kept_for_a_processor_is_fetched_and_used(hub):
    template = hub.files.pop("chat_template.jinja").decode()
    hub.files["chat_template.json"] = json.dumps({"chat_template": template}).encode()
    assert load_model("acme/tiny").encoder.text("Hello").endswith("[assistant]\n")


@pytest.mark.parametrize("beside_its_base", [True, False])
def test_an_adapter_is_refused_and_never_ignored(tiny_folder, tmp_path, beside_its_base):
    folder = edited(tiny_folder, tmp_path) if beside_its_base else tmp_path
    (folder / "adapter_config.json").write_text('{"peft_type": "LORA"}')
    with pytest.raises(InputError, match="has an adapter.*Merge it"):
        load_model(folder)


def test_quantisation_is_recorded_and_is_part_of_the_address(llm, tmp_path, probes):
    settings = {"quant_method": "bitsandbytes", "load_in_4bit": True}
    skipped = {"llm_int8_skip_modules": ["lm_head"]}
    folder = edited(llm.files.folder, tmp_path, quantization_config=settings | skipped)
    assert load_model(folder).describe()["quantization"] == settings
    assert llm.describe()["quantization"] is None
    plain = recommend(llm, probes[:1]).addresses
    llm.files.quantization = settings
    assert recommend(llm, probes[:1]).addresses != plain


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("config.json", "config.json"),
        ("tokenizer.json", "tokenizer"),
        ("model.safetensors", "weights"),
    ],
)
def test_a_folder_with_a_missing_or_damaged_file_is_named(
    tiny_folder, tmp_path, probes, file, message
):
    folder = edited(tiny_folder, tmp_path)
    (folder / file).write_bytes(b"damaged")
    with pytest.raises(InputError, match="edited"):
        recommend(load_model(folder), probes)
    (folder / file).unlink()
    with pytest.raises(InputError, match=f"has no .*{message}"):
        load_model(folder)


def test_a_model_that_is_not_causal_is_refused(tmp_path, tiny_folder):
    with pytest.raises(InputError, match="BertForMaskedLM.*causal"):
        load_model(edited(tiny_folder, tmp_path, architectures=["BertForMaskedLM"]))


def test_missing_weights_are_not_filled_in_at_random(tiny_folder, tmp_path, probes):
    file = edited(tiny_folder, tmp_path) / "model.safetensors"
    save_file({k: v.clone() for k, v in load_file(file).items() if k != "lm_head.weight"}, file)
    with pytest.raises(InputError, match="lm_head.weight"):
        recommend(load_model(file.parent), probes)


def test_weights_are_not_loaded_without_their_scales(tiny_folder, tmp_path, probes):
    file = edited(tiny_folder, tmp_path) / "model.safetensors"
    weights = {name: tensor.clone() for name, tensor in load_file(file).items()}
    save_file(weights | {"model.layers.0.mlp.up_proj.weight_scale": torch.ones(1)}, file)
    with pytest.raises(InputError, match="up_proj.weight_scale.*does not apply"):
        recommend(load_model(file.parent), probes)


def test_what_transformers_warns_of_while_loading_is_shown(tiny_folder, tmp_path, probes, capsys):
    recommend(load_model(edited(tiny_folder, tmp_path, num_hidden_layers=3)), probes[:1])
    assert "UNEXPECTED" in capsys.readouterr().err


@pytest.mark.parametrize("step", ["from_pretrained", "forward"])
@pytest.mark.parametrize("logged", [True, False])
def test_no_kind_of_warning_is_hidden_but_those_about_code(
    llm, probes, monkeypatch, capsys, step, logged
):
    real = getattr(LlamaForCausalLM, step)

    @functools.wraps(real)
    def warning(*arguments, **options):
        warnings.warn("An old name.", FutureWarning, stacklevel=1)
        (logging.getLogger("transformers.own").warning if logged else warnings.warn)("No scales.")
        return real(*arguments, **options)

    monkeypatch.setattr(LlamaForCausalLM, step, warning)
    recommend(llm, probes[:1])
    said = capsys.readouterr().err
    assert said.count("warns of model tiny-llama: No scales.") == 1 and "old name" not in said


def test_an_older_mistral_tokenizer_gets_its_pattern_mended(tiny_folder, tmp_path, capsys):
    folder = edited(tiny_folder, tmp_path, model_type="mistral", transformers_version="4.50.0")
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    vocabulary = tokenizer["model"]["vocab"]  # only large ones had the fault
    vocabulary |= {f"spare{n}": n for n in range(len(vocabulary), 100_100)}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    splitter = load_model(folder).encoder.tokenizer.backend_tokenizer.pre_tokenizer
    assert "Split(" in repr(splitter)
    assert "regex" not in capsys.readouterr().err


def test_a_models_own_code_does_not_run_unless_asked(tiny_folder, tmp_path):
    folder = edited(tiny_folder, tmp_path, model_type="own", auto_map={"AutoConfig": "own.Config"})
    (folder / "own.py").write_text("raise RuntimeError('it ran')")
    with pytest.raises(InputError, match="set trust_remote_code"):
        load_model(folder)


def test_a_bfloat16_checkpoint_runs_in_float32_and_loads_in_silence(tmp_path, capfd):
    llm = load_model(save_model(tmp_path / "half", stored=torch.bfloat16), device="cpu")
    assert {p.dtype for p in llm.engine.net.model.parameters()} == {torch.float32}
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_a_smaller_dtype_has_a_float32_twin_that_it_differs_from(tiny_folder, probes, dtype):
    half = load_model(tiny_folder, device="cpu", dtype=dtype)
    twin = float32_twin(half)
    a, b = (np.array(recommend(llm, probes).lists["scores"].tolist()) for llm in (half, twin))
    assert 1e-3 < np.abs(a - b).max() < 0.05 * np.abs(b).max()
    assert half.engine.reach and twin.dtype == "float32" and float32_twin(twin) is None


def test_where_float32_does_not_fit_there_is_a_notice(tiny_folder, monkeypatch, capsys):
    monkeypatch.setattr(loading, "_free_memory", lambda _: 1000)
    assert float32_twin(load_model(tiny_folder, dtype="bfloat16")) is None
    assert "noise floor of bfloat16 was not measured" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("gpus", "mps", "device", "placed"),
    [
        (0, False, "cpu", None),
        (0, True, "mps", "mps"),
        (1, True, "cuda", "cuda"),
        (2, False, "cuda", "auto"),
    ],
)
def test_auto_prefers_cuda_then_mps_and_spreads_over_gpus(monkeypatch, gpus, mps, device, placed):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: gpus > 0)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert local.choose_device("auto") == device and engine.device_map(device) == placed


def test_a_model_spread_by_a_device_map_gives_the_same_scores(
    llm, tiny_folder, probes, monkeypatch
):
    """Accelerate's hooks move each block's weights and inputs here, as they do between GPUs."""
    from accelerate import cpu_offload

    prompts = [llm.encoder.with_endings(prompt, ["Up", "Big"]) for prompt in llm.prompts(probes)]
    load = engine.load_network

    def spread(*arguments):
        net = load(*arguments)
        cpu_offload(net.blocks[1], torch.device("cpu"))
        return net

    expected = dict(llm.engine.score(prompts, None))
    monkeypatch.setattr(engine, "load_network", spread)
    hooked = load_model(tiny_folder, device="cpu").engine
    assert hooked.reach
    assert_same(hooked.score(prompts, None), expected)


def test_an_endpoint_has_no_rank_mode_states_or_token_pairs(hub, probes):
    llm = load_model("any", endpoint=f"http://127.0.0.1:{hub.server_port}/v1")
    assert not llm.has_states
    assert token_pairs(llm, probes).empty and float32_twin(llm) is None
    with pytest.raises(InputError, match="Set mode to generate"):
        recommend(llm, probes)
    with pytest.raises(InputError, match="local model"), steer(llm, Steering("add", {1: [1.0]})):
        pass


def test_importing_the_part_does_not_import_torch():
    code = "import sys, fairnb.models; sys.exit(bool({'torch', 'transformers'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
