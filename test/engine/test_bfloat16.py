"""The CPU's bfloat16 path: packed weights, and attention as two products."""

from random import Random

import pytest
import torch

from engine import hardware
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
    model = Model(folder, torch.bfloat16)
    ours = model.log_probabilities(torch.cat(reply_states(model, exchanges))).cpu()
    exact, theirs = (
        torch.cat([plain_log_probabilities(plain(folder, dtype), *exchange) for exchange in exchanges])
        for dtype in (torch.float32, torch.bfloat16)
    )
    assert (ours - exact).abs().mean() < 1.25 * (theirs - exact).abs().mean()


def test_packed_layers_give_the_plain_outputs_and_gradient_in_any_order():
    torch.manual_seed(0)
    shapes = {"q_proj": (48, True), "k_proj": (16, False), "v_proj": (16, True), "other": (40, True)}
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
