"""Running a network on a GPU: half precision, large batches, and copies that overlap the work."""

from collections.abc import Iterable, Iterator

import torch

from workers.models.networks import Network
from workers.models.runner import Tag, Tensors

# cuDNN spends tens of milliseconds planning each new shape, and few batches of clips share one.
torch.backends.cuda.enable_cudnn_sdp(False)


class TorchRunner:
    batch_scale = 16

    def __init__(self, network: Network, device: str, dtype: torch.dtype = torch.float16) -> None:
        self.facts = network.facts
        self._device = torch.device(device)
        self._network = network.to(self._device, dtype)

    def run(self, batches: Iterable[tuple[Tag, Tensors]]) -> Iterator[tuple[Tag, Tensors]]:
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
