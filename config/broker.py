"""The broker of the one-process default: Kombu's memory transport, waiting for a message instead of polling."""

from typing import Any

from kombu.transport import memory


class Channel(memory.Channel):
    def _get(self, queue: str, timeout: float | None = None) -> Any:
        # Blocking on one queue starves no other, since the worker consumes only one.
        return self._queue_for(queue).get(timeout=0.5)


class Transport(memory.Transport):
    Channel = Channel
    polling_interval = 0.001
