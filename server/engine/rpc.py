"""JSON-RPC on stdin and stdout, framed as in the Language Server Protocol."""

import json
import os
import queue
import threading
import traceback
from collections.abc import Callable
from typing import Any

from . import Refusal

Json = dict[str, Any]
Send = Callable[[Json], None]

REFUSED = 1
INTERNAL_ERROR = -32603


class Pipes:
    """Takes stdin and stdout for the protocol alone, so make it before importing any library."""

    def __init__(self) -> None:
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        # On Windows, a library that inspects stdin as it loads would wait behind our read.
        self._input = os.fdopen(os.dup(0), "rb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def listen(self, deliver: Send, on_end: Callable[[], None] = lambda: None) -> None:
        """The process ends with its input."""

        def read() -> None:
            length = 0
            while line := self._input.readline():
                if line.lower().startswith(b"content-length:"):
                    length = int(line.split(b":")[1])
                elif not line.strip():
                    deliver(json.loads(self._input.read(length).decode(errors="replace")))
            on_end()
            os._exit(0)  # The main thread may be deep in a long product.

        threading.Thread(target=read, daemon=True).start()

    def send(self, message: Json) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}, allow_nan=False).encode()
        self._output.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._output.flush()


class Channel:
    """The service's end of the conversation."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self.inbox: queue.SimpleQueue[Json] = queue.SimpleQueue()

    def receive(self, wait: bool) -> list[Json]:
        messages = [self.inbox.get()] if wait else []
        while not self.inbox.empty():
            messages.append(self.inbox.get())
        return messages

    def answer(self, request_id: int, result: object) -> None:
        self._send({"id": request_id, "result": result})

    def fail(self, request_id: int, error: Exception) -> None:
        if isinstance(error, Refusal):
            code, message = REFUSED, str(error)
        else:
            traceback.print_exception(error)
            code, message = INTERNAL_ERROR, f"{type(error).__name__}: {error}"
        self._send({"id": request_id, "error": {"code": code, "message": message}})

    def notify(self, method: str, params: Json) -> None:
        self._send({"method": method, "params": params})
