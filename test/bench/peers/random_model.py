"""Writes a model of a given shape with random weights, which samples only tokens that its tokenizer has."""

import json
import sys
from pathlib import Path

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from engine.hardware import best_device

work = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
tokenizer = AutoTokenizer.from_pretrained(work["tokenizer"])
config = AutoConfig.for_model("qwen2", eos_token_id=tokenizer.eos_token_id, **work["shape"])
torch.manual_seed(0)
with best_device():
    model = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
model.get_output_embeddings().weight.data[len(tokenizer) :] = 0
model.save_pretrained(work["folder"])
tokenizer.save_pretrained(work["folder"])
Path(sys.argv[2]).write_text(json.dumps(len(tokenizer)))
