"""The one way to run a model: CUDA in half precision where there is a GPU, else OpenVINO."""

import ctypes.util
import pkgutil
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from schemas.errors import ModelUnavailableError
from workers.arrays import Array

if TYPE_CHECKING:
    from workers.models.networks import Network

Tensors = tuple[Array, ...]
Tag = TypeVar("Tag")
Result = TypeVar("Result")

# OpenVINO's errors name these before their cause.
_PLACES_IN_SOURCE = re.compile(r"^(Exception from|Check .* failed at) \S+:$", re.M)


class BatchTooLargeError(Exception):
    """The GPU ran out of memory, and its runner now asks for smaller batches."""


@dataclass(frozen=True)
class Recipe:
    """How to build a network, named so that nobody has to import torch to refer to it."""

    key: str  # changes whenever the network would
    builder: str  # "module:class"
    arguments: tuple[str, ...]

    def build(self) -> "Network":
        with self.loading():
            network: Network = pkgutil.resolve_name(self.builder)(*self.arguments)
        return network.eval().requires_grad_(False)

    @contextmanager
    def loading(self) -> Iterator[None]:
        try:
            yield
        except ModelUnavailableError:
            raise
        except Exception as error:  # each library has its own ways of refusing
            reason = _PLACES_IN_SOURCE.sub("", str(error)).strip().partition("\n")[0]
            message = f"{self.arguments[0]} cannot be loaded: {reason}"
            raise ModelUnavailableError(message) from error


class Runner(Protocol):
    facts: dict[str, Any]  # what the network says about itself, such as its labels
    batch_scale: int  # how many times a CPU's batch keeps this device busy

    def run(self, batches: Iterable[tuple[Tag, Tensors]]) -> Iterator[tuple[Tag, Tensors]]:
        """The outputs for each batch, in order, reading only a few batches ahead."""


def within_memory(work: Callable[[], Result]) -> Result:
    """Do `work`, which runs a model, over again until its batches fit."""
    while True:
        with suppress(BatchTooLargeError):
            return work()


def load(recipe: Recipe, cache_folder: Path) -> Runner:
    with recipe.loading():
        if has_gpu():
            from workers.models.torch_runner import TorchRunner

            return TorchRunner(recipe.build(), "cuda")

        from workers.models.conversion import converted
        from workers.models.openvino_runner import OpenVinoRunner

        return OpenVinoRunner(converted(recipe, cache_folder))


@cache
def has_gpu() -> bool:
    # Importing torch costs seconds and half a gigabyte, so look for the driver first.
    if ctypes.util.find_library("cuda") is None:
        return False
    import torch

    return torch.cuda.is_available()
