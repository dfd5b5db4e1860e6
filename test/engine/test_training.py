"""The engine's training against a naive version that shares no code with it."""

from random import Random

import pytest
import torch
from peft import PeftModel

from engine import Refusal, hardware, scoring
from engine.distil import Lesson, distil
from engine.lora import Lora
from engine.model import Model
from tiny import VOCABULARY, plain, save_tiny


def dialogues_for(random):
    def tokens(low, high):
        return [random.randrange(3, VOCABULARY) for _ in range(random.randint(low, high))]

    dialogues = []
    for turns, drawn in [(5, 3), (4, 1), (2, 0), (1, None)]:
        student = teacher = [1, 5, 6]
        dialogues.append([])
        for turn in range(turns):
            said, reply, last = tokens(2, 6), tokens(1, 150), turn == turns - 1
            student, teacher = student + said, teacher + said
            beta = (1 if drawn != 1 else 0) if last else 0.5
            temperature = 0.5 if turns == 4 else 1
            share = 0.25 if last or turn == drawn else 0
            dialogues[-1].append(
                Lesson(student, teacher + tokens(0, 9) * last, reply, beta, not last, share, temperature)
            )
            student = student + reply
    return dialogues


def randomise(weights, seed):
    torch.manual_seed(seed)
    for weight in weights:
        weight.data.normal_(std=0.05)


def naive(student, teacher, dialogues):
    """Straight from the definitions, one sequence at a time, on probabilities."""

    def probabilities(network, prompt, reply):
        return network(torch.tensor([prompt + reply])).logits[0, len(prompt) - 1 : -1].softmax(-1)

    def kl(a, b):
        return (a * (a / b).log()).sum(-1).mean()

    total, figures = 0, []
    for dialogue in dialogues:
        deltas = []
        for lesson in dialogue:
            p = probabilities(teacher, lesson.teacher, lesson.reply).detach()
            q = probabilities(student, lesson.student, lesson.reply)
            sharp = p ** (1 / lesson.temperature)
            sharp = sharp / sharp.sum(-1, keepdim=True)
            m = (sharp + q) / 2
            loss = {0: kl(sharp, q), 1: kl(q, sharp), 0.5: (kl(sharp, m) + kl(q, m)) / 2}[lesson.beta]
            delta = sum((q[i, y] / p[i, y]).log().item() for i, y in enumerate(lesson.reply)) / len(
                lesson.reply
            )
            weight = 1
            if lesson.weighted:
                deltas.append(max(delta, 1e-6))
                ordered = sorted(deltas)
                middle = (ordered[len(deltas) // 2] + ordered[(len(deltas) - 1) // 2]) / 2
                weight = middle / (middle + deltas[-1])
            figures += [loss.item(), delta, weight, -(q * q.log()).sum(-1).mean().item()]
            total = total + lesson.share * weight * loss
    total.backward()
    return figures


@pytest.mark.parametrize("family", ["llama", "qwen3", "gemma2"])
@pytest.mark.parametrize("short_of_memory", [False, True])
def test_losses_and_gradients_match_a_naive_float64_version(family, short_of_memory, tmp_path, monkeypatch):
    folder = save_tiny(family, tmp_path / "model")
    model = Model(folder, torch.float64)
    lora = Lora(model, "tiny", rank=4, alpha=8, seed=0)
    randomise(lora.student, 1)
    randomise(lora.average, 2)
    lora.save(str(tmp_path / "student"))
    with lora.acting_as("average"):
        lora.save(str(tmp_path / "teacher"))
    student, teacher = (
        PeftModel.from_pretrained(plain(folder, torch.float64), tmp_path / name, is_trainable=True).eval()
        for name in ("student", "teacher")
    )
    monkeypatch.setattr(scoring, "LOGITS_PER_CHUNK", 1)
    if short_of_memory:
        monkeypatch.setattr(hardware, "free_memory", lambda _: 1)
    passes = []
    model.decoder.layers[0].input_layernorm.register_forward_hook(
        lambda *_: passes.append(torch.is_grad_enabled())
    )

    dialogues = dialogues_for(Random(5))
    measured = [each for dialogue in distil(model, lora, dialogues, "average") for each in dialogue]
    expected = naive(student, teacher, dialogues)

    # transformers computes its norms and rotations in float32 whatever the model's type.
    ours = [value for each in measured for value in (each.divergence, each.delta, each.weight, each.entropy)]
    assert ours == pytest.approx(expected, abs=1e-5)
    assert len({round(each.weight, 3) for each in measured}) > 2
    gradients = [weight.grad for weight in student.parameters() if weight.requires_grad]
    assert len(gradients) == 2 * 7 * 2
    for weight, gradient in zip(lora.student, gradients, strict=True):
        assert (weight.grad - gradient).norm() < 1e-5 * gradient.norm()
    assert passes.count(False) > 1, "several micro-batches"
    assert passes.count(True) == passes.count(False) * (2 if short_of_memory else 1)


@pytest.fixture
def trainable(tmp_path):
    model = Model(save_tiny("llama", tmp_path / "model"))
    return model, Lora(model, "tiny", rank=4, alpha=8, seed=0)


def test_a_pass_that_runs_out_of_memory_is_made_again_smaller(trainable):
    model, lora = trainable
    randomise(lora.student, 1)

    def gradient():
        for weight in lora.student:
            weight.grad = None
        distil(model, lora, dialogues_for(Random(6)), "average")
        return torch.cat([weight.grad.flatten() for weight in lora.student])

    def fail_halfway_back(_module, _inputs, output):
        def fail(_):
            refused.append(output.shape[1])
            raise torch.OutOfMemoryError

        if output.requires_grad and output.shape[1] > room:
            output.register_hook(fail)

    expected, refused, room = gradient(), [], 600
    model.decoder.layers[0].mlp.register_forward_hook(fail_halfway_back)
    assert (gradient() - expected).norm() < 1e-4 * expected.norm()
    assert refused
    room = 1
    with pytest.raises(Refusal, match="ran out of memory"):
        gradient()


def test_every_allocator_s_failure_counts_as_running_out_of_memory():
    def fail(message):
        raise RuntimeError(message)

    on_windows = "DefaultCPUAllocator: not enough memory: you tried to allocate 8 bytes."
    assert hardware.unless_out_of_memory(lambda: fail(on_windows)) is None
    assert hardware.unless_out_of_memory(lambda: torch.empty(2**60, dtype=torch.uint8)) is None
    with pytest.raises(RuntimeError, match="shapes"):
        hardware.unless_out_of_memory(lambda: fail("The shapes differ."))


def test_the_teacher_starts_as_the_student_and_follows_it(trainable):
    model, lora = trainable
    start = [weight.detach().clone() for weight in lora.student]
    torch.testing.assert_close(lora.average, start)
    distil(model, lora, dialogues_for(Random(6)), "average")
    assert lora.step(learning_rate=0.01, ema=0.9)
    assert not torch.equal(lora.student[1], start[1])
    expected = [0.9 * old + 0.1 * new.detach() for old, new in zip(start, lora.student, strict=True)]
    torch.testing.assert_close(lora.average, expected)


def test_a_gradient_that_is_not_a_number_changes_nothing(trainable):
    model, lora = trainable
    start = [weight.detach().clone() for weight in lora.student]
    distil(model, lora, dialogues_for(Random(6)), "average")
    lora.student[3].grad[0, 0] = torch.nan
    assert not lora.step(learning_rate=0.01, ema=0.9)
    torch.testing.assert_close([weight.detach() for weight in lora.student], start)


def test_measuring_against_the_base_model_leaves_the_student_trainable(trainable):
    model, lora = trainable
    randomise(lora.student, 1)
    same_context = [[Lesson([1, 5], [1, 5], [7, 8, 9], beta=1, weighted=False, share=0)]]
    assert distil(model, lora, same_context, "student")[0][0].divergence == pytest.approx(0, abs=1e-6)
    assert distil(model, lora, same_context, "base")[0][0].divergence > 1e-3
    assert all(weight.requires_grad and weight.grad is None for weight in lora.student)
