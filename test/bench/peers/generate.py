"""Times transformers' own `generate`, streaming one reply at a time."""

import json
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, TextIteratorStreamer

from engine.hardware import best_device, best_dtype

work, device = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")), best_device()
tokenizer = AutoTokenizer.from_pretrained(work["folder"])
model = AutoModelForCausalLM.from_pretrained(work["folder"], dtype=best_dtype(device), device_map=device)
torch.manual_seed(0)
replies = []
for request in work["requests"]:
    started, sampling = time.perf_counter(), request["sampling"]
    prompt = tokenizer.apply_chat_template(
        request["messages"], add_generation_prompt=True, return_tensors="pt"
    )
    with torch.inference_mode():
        output = model.generate(
            **prompt.to(device),
            streamer=TextIteratorStreamer(tokenizer, skip_prompt=True),
            do_sample=True,
            temperature=float(sampling["temperature"]),
            top_k=sampling["topK"],
            top_p=sampling["topP"],
            max_new_tokens=sampling["maxTokens"],
        )
    tokens = output.shape[1] - prompt["input_ids"].shape[1]
    replies.append({"tokens": tokens, "seconds": time.perf_counter() - started})
Path(sys.argv[2]).write_text(json.dumps(replies))
