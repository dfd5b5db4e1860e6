"""The CPU's bfloat16 path: packed weights, and attention as two products."""

from random import Random

import pytest
import torch

from engine import hardware
from engine.distil import Lesson, distil
from engine.layout import Group
from engine.lora import Lora
from engine.model import Model
from engine.packing import prepack
from engine.scoring import reply_states
from tiny import FAMILIES, VOCABULARY, plain, plain_log_probabilities, save_tiny

pytestmark = pytest.mark.skipif(
    hardware.best_dtype(torch.device("cpu")) != torch.bfloat16, reason="needs bfloat16"
)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_engine_strays_from_float32_no_more_than_transformers_does(family, tmp_path):
    folder, random = save_tiny(family, tmp_path), Random(1)
    exchanges = [
        ([random.randrange(3, VOCABULARY) for _ in range(length)], random.choices(range(3, 9), k=30))
        for length in (1, 2, 3, 40, 300)
    ]
    exchanges += [(exchanges[-1][0], [token, *range(3, 9)]) for token in range(10, 16)]
    model = Model(folder, torch.bfloat16)
    ours = model.log_probabilities(torch.cat(reply_states(model, exchanges))).cpu()
    exact, theirs = (
        torch.cat([plain_log_probabilities(plain(folder, dtype), *exchange) for exchange in exchanges])
        for dtype in (torch.float32, torch.bfloat16)
    )
    assert (ours - exact).abs().mean() < 1.25 * (theirs - exact).abs().mean()


@pytest.mark.parametrize("recomputing", [False, True])
def test_an_adapter_s_gradient_is_that_of_float32_without_sharing(recomputing, tmp_path, monkeypatch):
    folder, random = save_tiny("llama", tmp_path, initializer_range=0.1), Random(2)
    prefix, other = (random.choices(range(3, VOCABULARY), k=length) for length in (300, 20))
    dialogue = [Lesson(prefix, other, list(range(first, first + 6)), 0.5, False, 1) for first in (10, 20, 30)]
    shared, common = [], Group.common
    monkeypatch.setattr(Group, "common", lambda *both: shared.append(1) or common(*both))

    def gradient(dtype, dialogues):
        model = Model(folder, dtype)
        lora = Lora(model, "tiny", rank=4, alpha=8, seed=0)
        torch.manual_seed(1)
        for weight in lora.student:
            weight.data.normal_(std=0.05)
        with monkeypatch.context() as patch:
            patch.setattr(hardware, "free_memory", lambda _: 1 if recomputing else 2**32)
            for each in dialogues:
                distil(model, lora, [each], "average")
        return torch.cat([weight.grad.flatten() for weight in lora.student])

    expected = gradient(torch.float32, [[lesson] for lesson in dialogue])
    assert not shared
    assert (gradient(torch.float32, [dialogue]) - expected).norm() < 1e-4 * expected.norm()
    assert (gradient(torch.bfloat16, [dialogue]) - expected).norm() < 0.05 * expected.norm()
    assert shared


def test_packed_layers_give_the_plain_outputs_and_gradient_in_any_order():
    torch.manual_seed(0)
    shapes = {"q_proj": (48, False), "k_proj": (16, False), "v_proj": (16, False), "other": (40, True)}
    layers = torch.nn.ModuleDict({name: torch.nn.Linear(32, *shape) for name, shape in shapes.items()})
    layers.bfloat16().requires_grad_(False)
    first, second = (torch.randn(1, 9, 32, dtype=torch.bfloat16, requires_grad=True) for _ in range(2))
    calls = [(name, first) for name in shapes] + [("k_proj", first), ("v_proj", second), ("v_proj", second)]

    def results():
        outputs = torch.cat([layers[name](inputs) for name, inputs in calls], -1)
        return outputs, torch.autograd.grad(outputs.square().sum(), [first, second])

    expected = results()
    prepack(layers)
    torch.testing.assert_close(results(), expected, atol=0.05, rtol=0.02)
