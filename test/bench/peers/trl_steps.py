"""Times TRL's SDFTTrainer on sharded conversations. It has no middle loss, and learns the answer alone."""

import json
import sys
import time
from pathlib import Path

import torch
from datasets import Dataset
from peft import LoraConfig
from transformers import AutoModelForCausalLM, AutoTokenizer, TrainerCallback
from trl.experimental.sdft import SDFTConfig, SDFTTrainer

from engine.hardware import best_device, best_dtype

work = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
recipe, device = work["recipe"], best_device()
steps = []


class Sharded(SDFTTrainer):
    def _prepare_training_batch(self, inputs):
        self.generation_config.max_new_tokens = recipe["middleTokens"]
        chats = [list(each["prompt"]) for each in inputs]
        for turn in range(max(len(each["later"]) for each in inputs)):
            going = [index for index, each in enumerate(inputs) if turn < len(each["later"])]
            _, replies = self._generate(self._tokenize_prompts([chats[index] for index in going]))
            for index, reply in zip(going, replies, strict=True):
                text = self.processing_class.decode(reply, skip_special_tokens=True)
                chats[index] += [{"role": "assistant", "content": text}, inputs[index]["later"][turn]]
        self.generation_config.max_new_tokens = recipe["answerTokens"]
        played = [{**each, "prompt": chat} for each, chat in zip(inputs, chats, strict=True)]
        return super()._prepare_training_batch(played)

    def _generate(self, prompt_ids):
        prompts, replies = super()._generate(prompt_ids)
        steps[-1]["tokens"] += sum(map(len, replies))
        return prompts, replies


class Clock(TrainerCallback):
    def on_step_begin(self, *_, **__):
        steps.append({"tokens": 0})
        self.started = time.perf_counter()

    def on_step_end(self, *_, **__):
        if device.type == "cuda":
            torch.cuda.synchronize()
        steps[-1]["seconds"] = time.perf_counter() - self.started


passes = recipe["batch"] // work["microBatch"]
trainer = Sharded(
    model=AutoModelForCausalLM.from_pretrained(work["folder"], dtype=best_dtype(device)),
    processing_class=AutoTokenizer.from_pretrained(work["folder"], padding_side="left"),
    peft_config=LoraConfig(r=recipe["rank"], lora_alpha=recipe["alpha"], target_modules="all-linear"),
    train_dataset=Dataset.from_list(work["conversations"]),
    callbacks=[Clock()],
    args=SDFTConfig(
        output_dir=str(Path(sys.argv[1]).parent),
        max_steps=recipe["steps"],
        per_device_train_batch_size=work["microBatch"],
        gradient_accumulation_steps=passes,
        learning_rate=recipe["learningRate"],
        teacher_model_kind="ema",
        teacher_update_rate=1 - recipe["ema"],
        teacher_sync_steps=1,
        distillation_mode="full_logits",
        distillation_alpha=1,
        distillation_is_clip=None,
        num_generations=1,
        max_prompt_length=None,
        top_k=20,
        top_p=0.95,
        shuffle_dataset=False,
        gradient_checkpointing=False,
        bf16=best_dtype(device) == torch.bfloat16,
        use_cpu=device.type == "cpu",
        save_strategy="no",
        report_to="none",
    ),
)
trainer.teacher_context_builder._compose_teacher_prompt = lambda _prompt, reference: reference
trainer.train()
Path(sys.argv[2]).write_text(json.dumps(steps))
