"""Converting a network for OpenVINO, once, in another process so that torch stays out of ours."""

import json
import subprocess
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from schemas.errors import ModelUnavailableError
from workers.drafts import settle
from workers.models.runner import Recipe

GRAPH = "network.xml"
FACTS = "facts.json"
_PROBLEM = "problem.txt"


def converted(recipe: Recipe, cache_folder: Path) -> Path:
    """The folder that holds the converted network."""
    folder = cache_folder / "openvino" / recipe.key
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with TemporaryDirectory(dir=folder.parent) as scratch:
                _convert_apart(recipe, Path(scratch))
                settle(Path(scratch) / recipe.key, folder)
    return folder


def _convert_apart(recipe: Recipe, scratch: Path) -> None:
    arguments = [str(scratch), recipe.key, recipe.builder, *recipe.arguments]
    # Standard error stays ours, so that download progress shows.
    finished = subprocess.run(
        [sys.executable, "-P", "-m", __name__, *arguments], stdout=subprocess.DEVNULL, check=False
    )
    if (scratch / _PROBLEM).exists():
        raise ModelUnavailableError((scratch / _PROBLEM).read_text())
    if finished.returncode:
        raise ModelUnavailableError(f"{recipe.arguments[0]} could not be converted for this CPU.")


def _convert(recipe: Recipe, scratch: Path) -> None:
    import openvino

    try:
        network = recipe.build()
    except ModelUnavailableError as error:
        (scratch / _PROBLEM).write_text(str(error))
        return
    graph = openvino.convert_model(network, example_input=network.example(), input=network.shapes)
    openvino.save_model(graph, scratch / recipe.key / GRAPH, compress_to_fp16=False)
    (scratch / recipe.key / FACTS).write_text(json.dumps(network.facts))


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the tracer's, about shapes; the tests try other shapes
    folder, key, builder, *rest = sys.argv[1:]
    _convert(Recipe(key, builder, tuple(rest)), Path(folder))
