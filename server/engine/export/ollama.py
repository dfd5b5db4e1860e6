"""A Go template for Ollama that writes a chat as the model's own Jinja template does.

Rendering marker messages shows what text the model puts between two roles, and the Go template replays it.
"""

import json
import re
from itertools import pairwise, product
from typing import Any

from .. import Refusal
from ..chat import Chat, Message
from .vocabulary import Vocabulary

ROLES = ("system", "user", "assistant")
START, END = "start", "end"
Joints = dict[tuple[str, str], str]

# The shortest chat that leads up to a message of each role.
LEAD_IN = {START: [], "system": ["system"], "user": ["user"], "assistant": ["user", "assistant"]}
# Between roles that the model's template will not put together.
PLAIN_JOINT = "\n\n"
MARKER = re.compile(r"UNLOST\d+MARKER")

# Go templates have neither a trim nor arithmetic: `len (slice . 1)` is the index of the last byte.
TRIM = """{{- define "trimmed" }}
  {{- if not . }}
  {{- else if le (index . 0) 32 }}{{ template "trimmed" (slice . 1) }}
  {{- else if le (index . (len (slice . 1))) 32 }}{{ template "trimmed" (slice . 0 (len (slice . 1))) }}
  {{- else }}{{ . }}
  {{- end }}
{{- end }}"""
# Never printed. Ollama looks for it to learn that the model thinks, and between which tags.
THINKING = "  {{- if false }}<think>{{ .Thinking }}</think>{{ end }}"

PROBE = [
    {"role": "system", "content": " Answer briefly.\n"},
    {"role": "user", "content": "I'd like 1250 chairs for the café.\n"},
    {"role": "assistant", "content": "Which colour?\n\n"},
    {"role": "user", "content": "  White."},
    {"role": "assistant", "content": '{"item": "chair"}'},
    {"role": "user", "content": "Make it 3, please. "},
]


def describe_for_ollama(vocabulary: Vocabulary) -> dict[str, Any]:
    """With chats whose length in tokens shows whether Ollama reads them as the engine does."""
    chat = vocabulary.chat
    trimmed = _trimmed_roles(chat)
    joints = {think: _joints(chat, think) for think in (False, True)}
    for think, messages in product(joints, (PROBE, PROBE[:2], PROBE[1:], PROBE[1:2])):
        if _replay(joints[think], trimmed, messages) != chat.render(messages, think=think):
            raise Refusal(
                "This model's chat template cannot be rewritten for Ollama, because its text depends on more "
                "than the order of the roles. Export a GGUF file, which carries the template, for llama.cpp."
            )
    for table, role in product(joints.values(), ROLES):
        table[START, role] = table[START, role].removeprefix(vocabulary.automatic_start)

    thinks = "</think>" in chat.tokenizer.get_chat_template()
    probes = [(PROBE, False), (PROBE[1:2], thinks)]
    return {
        "template": _go_template(joints[False], joints[True], trimmed, thinks),
        "stop": chat.tokenizer.convert_ids_to_tokens(sorted(chat.end_ids)),
        "probes": [
            {
                "messages": messages,
                "think": think,
                "tokens": len(chat.encode(chat.render(messages, think=think))),
            }
            for messages, think in probes
        ],
    }


def _marked(roles: list[str], padding: str = "") -> list[Message]:
    return [{"role": role, "content": f"{padding}UNLOST{at}MARKER{padding}"} for at, role in enumerate(roles)]


def _trimmed_roles(chat: Chat) -> list[str]:
    messages = _marked([*ROLES, "user"], padding="\t")
    text = chat.render(messages)
    return [message["role"] for message in messages[:-1] if message["content"] not in text]


def _joints(chat: Chat, think: bool) -> Joints:
    def text_after(lead_in: list[str], rest: list[str]) -> str:
        messages = _marked(lead_in + rest)
        try:
            text = chat.render(messages, think=think)
        except Refusal:
            return PLAIN_JOINT
        in_order = MARKER.findall(text) == [message["content"] for message in messages]
        return MARKER.split(text)[len(lead_in)] if in_order else PLAIN_JOINT

    # Ollama itself joins neighbours of one role.
    joints = {
        (before, role): text_after(lead_in, [role] if role == "user" else [role, "user"])
        for (before, lead_in), role in product(LEAD_IN.items(), ROLES)
        if before != role
    }
    return joints | {(role, END): text_after([role], []) for role in ("system", "user")}


def _replay(joints: Joints, trimmed: list[str], messages: list[Message]) -> str:
    roles = [START, *(message["role"] for message in messages), END]
    contents = [m["content"].strip() if m["role"] in trimmed else m["content"] for m in messages]
    return "".join(joints[pair] + text for pair, text in zip(pairwise(roles), [*contents, ""], strict=True))


def _go_template(plain: Joints, thinking: Joints, trimmed: list[str], thinks: bool) -> str:
    def literal(text: str) -> str:
        return "{{ " + json.dumps(text, ensure_ascii=False) + " }}"

    def when(condition: str, pair: tuple[str, str]) -> str:
        text = literal(plain[pair])
        if thinking[pair] != plain[pair]:
            text = "{{ if $.Think }}" + literal(thinking[pair]) + "{{ else }}" + text + "{{ end }}"
        return "{{- if " + condition + " }}" + text + "{{ end }}"

    content = "{{ .Content }}"
    if trimmed:
        condition = "eq .Role " + " ".join(map(json.dumps, trimmed))
        content = (
            "{{ if " + condition + ' }}{{ template "trimmed" .Content }}{{ else }}' + content + "{{ end }}"
        )
    lines = [
        *([TRIM] if trimmed else []),
        '{{- $before := "' + START + '" }}',
        "{{- range .Messages }}",
        *("  " + when(f'and (eq $before "{a}") (eq .Role "{b}")', (a, b)) for a, b in plain if b != END),
        *([THINKING] if thinks else []),
        "  {{- $before = .Role }}" + content,
        "{{- end }}",
        *(when(f'eq $before "{a}"', (a, b)) for a, b in plain if b == END),
    ]
    return "\n".join(lines)
