"""Training a network in torch, on a GPU when there is one, and freezing it to be served."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from copy import deepcopy
from itertools import islice

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor, nn
from torch.backends import cudnn

from workers.arrays import Array
from workers.cores import usable_cores
from workers.learning.frozen import Chain
from workers.learning.lesson import Lesson
from workers.models.runner import Result, has_gpu
from workers.models.torch_runner import is_out_of_memory

BATCH = 128

_MOST_THREADS = 4
_PATIENCE = 4  # rounds
_STEPS_A_ROUND = (8, 50)  # about one pass over the rows, but within these bounds

_may_use_gpu = ContextVar("may_use_gpu", default=True)


@contextmanager
def sharing_cores() -> Iterator[None]:
    """The steps are small, and two libraries' threads would mostly spin waiting for each other."""
    before = torch.get_num_threads()
    # Left to itself, cuDNN may convolve differently each time.
    with threadpool_limits(1, "blas"), cudnn.flags(enabled=True, deterministic=True):
        torch.set_num_threads(int(np.clip(usable_cores() // 2, 1, _MOST_THREADS)))
        try:
            yield
        finally:
            torch.set_num_threads(before)


def wherever_it_fits(training: Callable[[], Result]) -> Result:
    """Smaller batches would learn something else, so a full GPU sends the training to the CPU."""
    try:
        return training()
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
    on_cpu = copy_context()
    on_cpu.run(_may_use_gpu.set, False)
    return on_cpu.run(training)


def device() -> torch.device:
    return torch.device("cuda" if has_gpu() and _may_use_gpu.get() else "cpu")


def tensor(array: Array) -> Tensor:
    return torch.as_tensor(array, dtype=torch.float32).to(device())


def weights_of(parameter: Tensor) -> Array:
    return parameter.detach().cpu().numpy().T.copy()


def freeze(network: nn.Module) -> Chain:
    match network:
        case nn.Sequential():
            return sum(map(freeze, network), Chain())
        case nn.Linear():
            return Chain().linear(weights_of(network.weight), weights_of(network.bias))
        case nn.BatchNorm1d(running_mean=Tensor() as mean, running_var=Tensor() as variance):
            factors = (weights_of(variance) + network.eps) ** -0.5
            return Chain().linear(np.diag(factors), -weights_of(mean) * factors)
        case nn.ReLU():
            return Chain().then("relu")
        case nn.Dropout():
            return Chain()
    raise TypeError(f"{network} cannot be frozen")


def descend(
    lesson: Lesson,
    name: str,
    network: nn.Module,
    rows: Array,
    loss: Callable[[Array], Tensor],
    score: Callable[[], float],
    rate: float = 1e-3,
    most_rounds: int = 40,
) -> None:
    """Adam on batches of `rows`, leaving the network as it was when its `score` was highest.

    Where that round is known from an earlier lesson, it simply trains for so long.
    """
    rounds = adam_rounds(network.to(device()), rows, loss, rate, lesson.reseed(f"{name} batches"))
    if name in lesson.settings:
        for _ in range(lesson.settings[name]):
            next(rounds)
        return
    curve = lesson.curves[name] = keep_best(network, islice(rounds, most_rounds), score)
    lesson.settings[name] = int(np.argmax(curve)) + 1


def keep_best(
    network: nn.Module, rounds: Iterator[None], score: Callable[[], float], least_gain: float = 0
) -> list[float]:
    """Stops once the score no longer rises, goes back to its peak, and gives its curve."""
    curve = []
    for _ in rounds:
        curve.append(score())
        if np.argmax(curve) == len(curve) - 1:
            best = deepcopy(network.state_dict())
        if len(curve) > _PATIENCE and max(curve) - max(curve[:-_PATIENCE]) <= least_gain:
            break
    network.load_state_dict(best)
    return curve


def adam_rounds(
    network: nn.Module,
    rows: Array,
    loss: Callable[[Array], Tensor],
    rate: float,
    random: np.random.Generator,
    batch_size: int = BATCH,
    steps_a_round: tuple[int, int] = _STEPS_A_ROUND,
) -> Iterator[None]:
    learning = [each for each in network.parameters() if each.requires_grad]
    optimiser = torch.optim.Adam(learning, rate, fused=True)
    steps = np.clip(len(rows) // batch_size, *steps_a_round)
    while True:
        network.train()
        for batch in np.resize(random.permutation(rows), (steps, min(batch_size, len(rows)))):
            optimiser.zero_grad()
            loss(batch).backward()  # type: ignore[no-untyped-call]
            optimiser.step()
        network.eval()
        yield


def minimise(parameters: list[Tensor], loss: Callable[[], Tensor]) -> None:
    """For a smooth loss over all the rows at once."""
    optimiser = torch.optim.LBFGS(
        parameters, max_iter=40, history_size=10, line_search_fn="strong_wolfe"
    )

    def step() -> Tensor:
        optimiser.zero_grad()
        (total := loss()).backward()  # type: ignore[no-untyped-call]
        return total.detach()

    optimiser.step(step)  # type: ignore[no-untyped-call]


def base_logits(truth: Array) -> Array:
    counts = truth.sum(axis=0) + 0.5
    return np.asarray(np.log(counts / (len(truth) + 1 - counts)), np.float32)


def start_at_base_rates(layer: nn.Linear, truth: Array) -> None:
    """Spares a classifier its first rounds, and keeps a rare genre rare."""
    layer.bias.data = torch.from_numpy(base_logits(truth))
