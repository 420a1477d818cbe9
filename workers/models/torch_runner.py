"""Running a network on a GPU: half precision, large batches, and copies that overlap the work."""

import logging
import re
from collections.abc import Iterable, Iterator

import torch

from schemas.errors import ModelUnavailableError
from workers.models.networks import Network
from workers.models.runner import BatchTooLargeError, Tag, Tensors

log = logging.getLogger(__name__)

# cuDNN spends tens of milliseconds planning each new shape, and few batches of clips share one.
torch.backends.cuda.enable_cudnn_sdp(False)


def is_out_of_memory(error: RuntimeError) -> bool:
    """cuBLAS and cuDNN allocate apart from torch, and each has its own words for it."""
    return bool(re.search("out of memory|ALLOC_FAILED|ALLOCATION_FAILED", str(error)))


class TorchRunner:
    def __init__(self, network: Network, device: str, dtype: torch.dtype = torch.float16) -> None:
        self.facts = network.facts
        self.batch_scale = 16
        self._device = torch.device(device)
        self._network = network.to(self._device, dtype)

    def run(self, batches: Iterable[tuple[Tag, Tensors]]) -> Iterator[tuple[Tag, Tensors]]:
        try:
            yield from self._overlapped(batches)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            if self.batch_scale == 1:
                raise ModelUnavailableError(
                    "The GPU has no memory left for the smallest batch. Stop what else uses it."
                ) from error
            self.batch_scale //= 2
            log.warning("The GPU ran out of memory, so its batches are halved")
            raise BatchTooLargeError from error

    def _overlapped(self, batches: Iterable[tuple[Tag, Tensors]]) -> Iterator[tuple[Tag, Tensors]]:
        running = None
        for tag, inputs in batches:
            # The GPU works on the last batch while this one is read and pinned.
            staged = [self._pinned(torch.from_numpy(array)) for array in inputs]
            finished = None if running is None else _to_host(*running)
            with torch.inference_mode():
                on_device = (tensor.to(self._device, non_blocking=True) for tensor in staged)
                running = tag, self._network(*on_device)
            if finished is not None:
                yield finished
        if running is not None:
            yield _to_host(*running)

    def _pinned(self, tensor: torch.Tensor) -> torch.Tensor:
        return tensor.pin_memory() if self._device.type == "cuda" else tensor


def _to_host(tag: Tag, outputs: tuple[torch.Tensor, ...]) -> tuple[Tag, Tensors]:
    return tag, tuple(output.cpu().numpy() for output in outputs)
