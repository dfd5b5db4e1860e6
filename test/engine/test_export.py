import shutil
from pathlib import Path

import pytest
import torch
from gguf import GGUFReader, TokenType
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, pre_tokenizers
from transformers import AutoModelForCausalLM, GenerationConfig

from engine import Refusal
from engine.chat import Chat
from engine.export import merged_folder, plan, write
from fine_tunes import DIALOGUE, TEMPLATES, TURNS, save_adapter, save_model, tuned
from tiny import plain, save_tiny

TOKENS = torch.arange(5, 45)[None]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return {family: save_model(family, tmp_path_factory.mktemp(family)) for family in TEMPLATES}


def merge(model, adapter, folder):
    fractions = list(write(model, adapter, str(folder), None))
    assert fractions == sorted(fractions) and fractions[-1] == 1
    return str(folder)


@pytest.mark.parametrize("family", TEMPLATES)
@torch.no_grad()
def test_merged_logits_equal_pefts(family, models, tmp_path, monkeypatch):
    monkeypatch.setattr(merged_folder, "SHARD_BYTES", 50_000)
    model = models[family]
    adapter = save_adapter(model, tmp_path / "adapter", use_rslora=family == "qwen2")
    merged = merge(model, adapter, tmp_path / "merged")

    logits = plain(merged)(TOKENS).logits
    torch.testing.assert_close(logits, tuned(model, adapter)(TOKENS).logits, atol=1e-3, rtol=0)
    assert (logits - plain(model)(TOKENS).logits).abs().max() > 1
    assert len(list(Path(merged).glob("*.safetensors"))) > 2
    assert Chat(merged, None).render(DIALOGUE) == Chat(model, None).render(DIALOGUE)
    assert GenerationConfig.from_pretrained(merged).eos_token_id == [0, 2]


def save_bfloat16(folder):
    plain(save_tiny("llama", folder, initializer_range=0.02), torch.bfloat16).save_pretrained(folder)
    return str(folder)


@torch.no_grad()
def test_a_small_update_to_a_bfloat16_model_survives(tmp_path):
    model = save_bfloat16(tmp_path / "model")
    adapter = save_adapter(model, tmp_path / "adapter", spread=3e-5)
    merged = AutoModelForCausalLM.from_pretrained(merge(model, adapter, tmp_path / "merged"), dtype="auto")

    def weight(network):
        return network.model.layers[0].mlp.up_proj.weight.float()

    base, exact = weight(plain(model)), weight(tuned(model, adapter).merge_and_unload())

    def survival(stored):
        return ((stored - base) * (exact - base)).sum() / (exact - base).square().sum()

    assert survival(weight(merged)) > 0.85
    assert survival(exact.bfloat16().float()) < 0.5


def test_overflow_is_refused(tmp_path):
    model = save_bfloat16(tmp_path / "model")
    with pytest.raises(Refusal, match="float16 cannot hold"):
        merge(model, save_adapter(model, tmp_path / "adapter", spread=1e6), tmp_path / "merged")


def test_gguf_carries_the_tokenizer_and_is_as_large_as_planned(models, tmp_path):
    model, path = models["qwen3"], tmp_path / "model.gguf"
    adapter = save_adapter(model, tmp_path / "adapter")
    list(write(model, adapter, None, str(path)))
    file = GGUFReader(path)

    def field(name, *index):
        return file.fields[f"tokenizer.{name}"].contents(*index)

    assert field("chat_template") == TEMPLATES["qwen3"]
    assert (field("ggml.eos_token_id"), field("ggml.eos_token_ids")) == (2, [2, 0])
    assert field("ggml.tokens", 49_152) == "<think>"
    kinds = [field("ggml.token_type", index) for index in (2, 100, 49_152, 49_215)]
    assert kinds == [TokenType.CONTROL, TokenType.NORMAL, TokenType.USER_DEFINED, TokenType.UNUSED]
    assert "output.weight" not in [tensor.name for tensor in file.tensors]
    assert sum(tensor.n_bytes for tensor in file.tensors) == plan(model, adapter, True, False)["ggufBytes"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"use_dora": True}, "uses use_dora"),
        ({"alpha_pattern": {"q_proj": 2}}, "uses alpha_pattern"),
        ({"modules_to_save": ["norm"]}, "it holds .*norm"),
        ({"spread": float("inf")}, "not finite"),
    ],
)
def test_an_adapter_that_would_merge_wrongly_is_refused(settings, cause, models, tmp_path):
    with pytest.raises(Refusal, match=cause):
        plan(models["llama"], save_adapter(models["llama"], tmp_path, **settings), False, False)


def test_another_models_adapter_or_half_of_one_is_refused(models, tmp_path):
    adapter = save_adapter(models["qwen3"], tmp_path)
    with pytest.raises(Refusal, match="does not fit"):
        plan(models["llama"], adapter, False, False)
    path = tmp_path / "adapter_model.safetensors"
    save_file({name: tensor.clone() for name, tensor in list(load_file(path).items())[1:]}, path)
    with pytest.raises(Refusal, match="does not fit"):
        plan(models["qwen3"], adapter, False, False)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"rope_parameters": {"rope_type": "linear", "factor": 2.0, "rope_theta": 1e4}}, "linear rope"),
        ({"hidden_act": "gelu"}, "gelu activation"),
        ({"attention_bias": True}, "extra biases"),
    ],
)
def test_what_a_gguf_would_lose_is_refused_but_still_merges(changes, cause, tmp_path):
    model = save_tiny("llama", tmp_path / "model", **changes)
    adapter = save_adapter(model, tmp_path / "adapter")
    with pytest.raises(Refusal, match=cause):
        plan(model, adapter, True, False)
    assert plan(model, adapter, False, False)["mergedBytes"] > 0


def test_an_unknown_tokenizer_is_refused(models, tmp_path):
    model = shutil.copytree(models["llama"], tmp_path / "model")
    tokenizer = Tokenizer.from_file(str(model / "tokenizer.json"))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.save(str(model / "tokenizer.json"))
    with pytest.raises(Refusal, match=r"tokenizer .* cannot go into a GGUF"):
        plan(str(model), save_adapter(model, tmp_path / "adapter"), True, False)


def test_a_template_that_counts_turns_is_refused_for_ollama_only(models, tmp_path):
    model = shutil.copytree(models["qwen2"], tmp_path / "model")
    (model / "chat_template.jinja").write_text(TURNS.replace("m.role", "loop.index"))
    adapter = save_adapter(model, tmp_path / "adapter")
    with pytest.raises(Refusal, match="cannot be rewritten for Ollama"):
        plan(str(model), adapter, True, True)
    assert plan(str(model), adapter, True, False)["ggufBytes"] > 0
