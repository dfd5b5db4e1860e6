"""Runs a student and a teacher over the same replies, and adds the loss's gradient to the student."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

import torch
from torch import Tensor

from . import Refusal, hardware
from .lora import Lora, Teacher
from .losses import divergence, reliability
from .model import Model
from .scoring import chunks, reply_states

CPU_ROWS = 1024


@dataclass
class Lesson:
    student: list[int]
    teacher: list[int]
    reply: list[int]
    beta: float
    # Takes the reliability weight, among its dialogue's other weighted lessons up to itself.
    weighted: bool
    # Its part of the step's loss. At 0 it is only measured.
    share: float
    # Under 1, the student learns the teacher's likelier tokens alone. It has no part in δ.
    temperature: float = 1.0


@dataclass
class Figures:
    """Means over a reply's tokens. The divergence is not yet weighted."""

    divergence: float
    delta: float
    entropy: float
    weight: float = 1.0


Dialogue = list[Lesson]


def distil(model: Model, lora: Lora, dialogues: list[Dialogue], teacher: Teacher) -> list[list[Figures]]:
    affordable = hardware.free_memory(model.device) // 2 // _activation_bytes(model)
    figures: list[list[Figures]] = []
    while len(figures) < len(dialogues):
        # A CPU is as fast on a thousand rows as on many. A dialogue too long to afford is recomputed.
        budget = min(affordable, CPU_ROWS) if model.device.type == "cpu" else affordable
        group = _micro_batch(dialogues[len(figures) :], budget)
        rows = sum(map(_length, group))
        with _recomputing(model, rows > affordable):
            found = hardware.unless_out_of_memory(partial(_distil_together, model, lora, group, teacher))
        if found is not None:
            figures += found
        elif rows <= affordable:
            affordable = rows // 2
        else:
            raise Refusal(hardware.OUT_OF_MEMORY)
    return figures


def _distil_together(
    model: Model, lora: Lora, group: list[Dialogue], teacher: Teacher
) -> list[list[Figures]]:
    lessons = [lesson for dialogue in group for lesson in dialogue]
    with torch.no_grad(), lora.acting_as(teacher):
        taught = iter(reply_states(model, [(lesson.teacher, lesson.reply) for lesson in lessons]))
    with torch.set_grad_enabled(any(lesson.share for lesson in lessons)):
        learnt = iter(reply_states(model, [(lesson.student, lesson.reply) for lesson in lessons]))

    figures: list[list[Figures]] = []
    outputs, gradients = [], []
    for dialogue in group:
        figures.append([])
        deltas = []
        for lesson in dialogue:
            states = next(learnt)
            measured, gradient = _compare(model, lesson, next(taught), states)
            if lesson.weighted:
                deltas.append(measured.delta)
                measured.weight = reliability(deltas)
            figures[-1].append(measured)
            if gradient is not None:
                outputs.append(states)
                gradients.append(gradient * (lesson.share * measured.weight))
    if outputs:
        # Added only once it is whole, so that a pass that ran out of memory can be made again.
        lora.add_gradient(torch.autograd.grad(outputs, lora.student, gradients, materialize_grads=True))
    return figures


def _compare(model: Model, lesson: Lesson, taught: Tensor, learnt: Tensor) -> tuple[Figures, Tensor | None]:
    """Each chunk of logits is differentiated back to its hidden states at once, and then dropped."""
    length = len(lesson.reply)
    tokens = torch.tensor(lesson.reply, device=learnt.device)[:, None]
    sums: list[Tensor] = []
    gradients: list[Tensor] = []
    for rows in chunks(model, length):
        states = learnt[rows].detach().requires_grad_(lesson.share > 0)
        teacher, student = model.log_probabilities(taught[rows]), model.log_probabilities(states)
        target = teacher if lesson.temperature == 1 else (teacher / lesson.temperature).log_softmax(-1)
        loss = divergence(target, student, lesson.beta).sum()
        if lesson.share:
            gradients += torch.autograd.grad(loss / length, states)
        with torch.no_grad():
            delta = student.gather(1, tokens[rows]).sum() - teacher.gather(1, tokens[rows]).sum()
            sums.append(torch.stack([loss, delta, -(student.exp() * student).sum()]))
    return Figures(*(torch.stack(sums).sum(0) / length).tolist()), torch.cat(gradients) if gradients else None


def _length(dialogue: Dialogue) -> int:
    return max(len(lesson.student) + len(lesson.reply) for lesson in dialogue)


def _micro_batch(dialogues: list[Dialogue], budget: int) -> list[Dialogue]:
    fitting = sum(rows <= budget for rows in accumulate(map(_length, dialogues)))
    return dialogues[: max(fitting, 1)]


def _activation_bytes(model: Model) -> int:
    """Roughly what the backward pass keeps for a token."""
    config = model.config
    widths = 14 * config.hidden_size + 5 * getattr(config, "intermediate_size", 4 * config.hidden_size)
    return int(config.num_hidden_layers * widths * model.dtype.itemsize)


@contextmanager
def _recomputing(model: Model, needed: bool) -> Iterator[None]:
    """Gradient checkpointing, without the dropout that `train()` would also switch on."""
    if needed:
        model.network.gradient_checkpointing_enable({"use_reentrant": False})
        model.network.disable_input_require_grads()
    for layer in model.decoder.layers:
        layer.training = needed
    try:
        yield
    finally:
        for layer in model.decoder.layers:
            layer.training = False
