"""Running a converted network on the CPU, in bfloat16 where the CPU has it."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import openvino

from workers.cores import usable_cores
from workers.models.conversion import FACTS, GRAPH
from workers.models.runner import Tag, Tensors

_MOST_STREAMS = 4


class OpenVinoRunner:
    batch_scale = 1

    def __init__(self, folder: Path) -> None:
        self.facts = json.loads((folder / FACTS).read_text())
        # Streams never wait for each other, so they lose nothing when other workers take a core.
        # Threads that share one batch would spin until the slowest caught up.
        self._streams = min(usable_cores(), _MOST_STREAMS)
        self._model = openvino.Core().compile_model(
            folder / GRAPH, "CPU", {"NUM_STREAMS": self._streams, "ENABLE_CPU_PINNING": False}
        )

    def run(self, batches: Iterable[tuple[Tag, Tensors]]) -> Iterator[tuple[Tag, Tensors]]:
        started: deque[tuple[Tag, openvino.InferRequest]] = deque()
        for tag, inputs in batches:
            request = self._model.create_infer_request()
            request.start_async(inputs)
            started.append((tag, request))
            # More than one a stream, since a short batch may finish behind a long one.
            if len(started) > 2 * self._streams:
                yield _finished(*started.popleft())
        while started:
            yield _finished(*started.popleft())


def _finished(tag: Tag, request: openvino.InferRequest) -> tuple[Tag, Tensors]:
    request.wait()
    return tag, tuple(tensor.data.copy() for tensor in request.output_tensors)
