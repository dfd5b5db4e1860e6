"""JSON-RPC on stdin and stdout, framed as in the Language Server Protocol."""

import json
import os
import queue
import threading
import traceback
from typing import Any

from . import Refusal

Json = dict[str, Any]

REFUSED = 1
INTERNAL_ERROR = -32603


class Channel:
    def __init__(self) -> None:
        # Libraries print, so the protocol keeps stdout to itself and they get stderr.
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        self._input = os.fdopen(os.dup(0), "rb")
        self._inbox: queue.SimpleQueue[Json] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        length = 0
        while line := self._input.readline():
            if line.lower().startswith(b"content-length:"):
                length = int(line.split(b":")[1])
            elif not line.strip():
                self._inbox.put(json.loads(self._input.read(length).decode(errors="replace")))
        os._exit(0)  # The parent is gone, and the main thread may be deep in a long product.

    def receive(self, wait: bool) -> list[Json]:
        messages = [self._inbox.get()] if wait else []
        while not self._inbox.empty():
            messages.append(self._inbox.get())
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

    def _send(self, message: Json) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}, allow_nan=False).encode()
        self._output.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._output.flush()
