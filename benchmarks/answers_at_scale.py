"""How quickly a catalogue of 100,000 trailers and a million shots answers.

    python -m benchmarks.answers_at_scale [HOME]

A home that is named is kept, and its catalogue is used again by the next run.
"""

import compileall
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle
from pathlib import Path
from random import Random
from time import perf_counter
from typing import Any

import httpx
from sqlalchemy import text

from benchmarks import clones, exact, large_catalogue, overlaps_at_scale, pages, report, timing
from benchmarks.inputs import random_yolo
from benchmarks.installation import Installation, running
from benchmarks.large_catalogue import IDS, SHARING, SMALL, WATCHED
from benchmarks.timing import timed
from storage import models, pointer
from tasks import analysers
from tasks.indexes.moments import ANALYSER
from workers.search.queries import QueryReader

SIMILAR_MS, SEARCH_MS, HELP_MS, COMMAND_MS = 20, 150, 300, 1000
RECALL, PUBLISHING_GROWTH = 0.97, 1.5

_PACKAGES = "matinee", "schemas", "storage", "tasks", "workers"
_REQUESTS, _COMMANDS, _ASKERS = 40, 10, 3

Targets = dict[str, bool]


def ask_similar(matinee: Installation, web: httpx.Client) -> Targets:
    asked, answers = iter(Random(0).sample(IDS, 201)), {}

    def similar() -> None:
        own = next(asked)
        answers[own] = _get(web, f"/api/trailers/{own}/similar")

    took = timed("`similar` through the API", similar, 200)
    with matinee.transaction() as db:
        best = exact.similar(db, list(answers))
    recall = exact.recall([[each["id"] for each in found] for found in answers.values()], best)
    report.row("… its recall@10", "", "", f"{recall:.3f}")
    return {"similar": took < SIMILAR_MS, "similar's recall": recall >= RECALL}


def search(matinee: Installation, web: httpx.Client) -> Targets:
    shots = [(each, each % clones.SHOTS) for each in Random(0).sample(IDS, len(pages.PHRASES))]
    paths = {
        "text": [f"/api/search?text={phrase}" for phrase in pages.PHRASES],
        "a shot": [f"/api/trailers/{each}/shots/{shot}/alike" for each, shot in shots],
    }
    with matinee.transaction() as db:
        reader = QueryReader(analysers.recorded(db)[ANALYSER])
    sought = [reader.text(phrase) for phrase in pages.PHRASES]
    with matinee.transaction() as db:
        best = exact.shots(db, sought, shots)
    met: Targets = {}
    for (name, asked), its_best in zip(paths.items(), best, strict=True):
        answers: list[Any] = []
        took = timed(f"Search by {name}", partial(_next, web, asked, answers), len(asked) - 1)
        found = [[(each["id"], each["shot"]) for each in answer] for answer in answers]
        report.row("… its recall@10", "", "", f"{(recall := exact.recall(found, its_best)):.3f}")
        met |= {f"search by {name}": took < SEARCH_MS, f"recall by {name}": recall >= RECALL}
    picture = web.get("/media/1/0.jpg").content
    by_picture = partial(web.post, "/api/search/picture", content=picture)
    timed("Search by a picture", lambda: by_picture().raise_for_status(), _REQUESTS)
    return met


def open_pages(web: httpx.Client) -> Targets:
    pages.wait_for_map(web)
    random = Random(0)
    assert len(_get(web, f"/api/trailers/{SHARING[0]}/overlaps")) == len(SHARING) - 1
    addresses: Mapping[str, Callable[[], str]] = pages.addresses(web, IDS) | {
        "Audience": lambda: f"/trailers/{random.choice(WATCHED)}/audience",
        "Shared footage": lambda: f"/trailers/{random.choice(SHARING)}/footage",
        "A keyframe": lambda: "/media/1/0.jpg",  # the copies have no files
    }
    met = {}
    for name, address in addresses.items():
        took = pages.timed(web, f"Page: {name}", address, _REQUESTS)
        is_footage = name == "Shared footage"
        met[name] = took < (overlaps_at_scale.TARGET_MS if is_footage else pages.TARGET_MS)
    return met


def run_commands(matinee: Installation) -> Targets:
    # As installing does. A checkout may be set never to keep its bytecode.
    for package in _PACKAGES:
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    commands = [["--help"], ["status"], ["show", str(IDS[0])], ["similar", str(IDS[0])]]
    met = {}
    for command in [*commands, ["search", pages.PHRASES[0]]]:
        name = f"`matinee {command[0]}`"
        took = timed(name, partial(matinee.run, *command), _COMMANDS)
        met[name] = took < (HELP_MS if command == ["--help"] else COMMAND_MS)
    return met


def swap_under_load(matinee: Installation, web: httpx.Client) -> Targets:
    """To a version with no index yet, and back."""
    served, other = _two_versions(matinee)
    paths = [f"/api/trailers/{IDS[0]}/similar", "/api/search?text=a car", f"/trailers/{IDS[1]}"]
    answers: list[httpx.Response] = []

    def swap() -> None:
        for version in (other, served):
            matinee.run("models", "promote", version)
            assert _get(web, paths[0])[0]["model"] == version
        matinee.run("models", "unpin")

    def keep_asking() -> None:
        for path in cycle([*paths, f"/trailers/{IDS[2]}/similar"]):
            if swapping.done():
                return
            answers.append(web.get(path))

    with ThreadPoolExecutor(1 + _ASKERS) as pool:
        swapping = pool.submit(swap)
        for each in [swapping, *(pool.submit(keep_asking) for _ in range(_ASKERS))]:
            each.result()
    errors = sum(not each.is_success or each.content == b"[]" for each in answers)
    print(f"Two swaps under load: {errors} errors in {len(answers)} answers")
    return {"the swap": not errors}


def _two_versions(matinee: Installation) -> tuple[int, int]:
    """The served one, and one of another edition that has the same vectors."""
    copy = """
        INSERT INTO vectors (trailer_id, version, query, item, stamp)
        SELECT trailer_id, :other, query, item, stamp FROM vectors WHERE version = :served
        AND trailer_id NOT IN (SELECT trailer_id FROM vectors WHERE version = :other)
    """
    with matinee.transaction() as db:
        served = pointer.served(db)
        other = models.untrained(db, served.analyser_versions | {"colour": "another"})
    with matinee.transaction() as db:
        db.execute(text(copy), {"served": served.version, "other": other.version})
        db.execute(text(f"ANALYZE vectors_{other.version}"))
    return served.version, other.version


def _get(web: httpx.Client, path: str) -> Any:
    return web.get(path).raise_for_status().json()


def _next(web: httpx.Client, paths: list[str], answers: list[Any]) -> None:
    answers.append(_get(web, paths[len(answers)]))


def main() -> None:
    with running(Path(sys.argv[1]) if sys.argv[1:] else None, detector=random_yolo()) as matinee:
        if not (built := matinee.home / "publishing-ms").exists():
            if matinee.sql("SELECT FROM trailers LIMIT 1"):
                sys.exit(f"{matinee.home} holds another catalogue, or half of this one.")
            began = perf_counter()
            built.write_text(str(large_catalogue.build(matinee)))
            print(f"Built in {perf_counter() - began:.0f} s\n")
        web = matinee.web()
        timing.header()
        met = ask_similar(matinee, web) | search(matinee, web) | open_pages(web)
        met |= run_commands(matinee)
        small, large = float(built.read_text()), large_catalogue.publishing_ms(matinee)
        print(f"\nPublishing: {small:.0f} ms among {SMALL:,}, {large:.0f} ms among {len(IDS):,}")
        met |= swap_under_load(matinee, web)  # last, since it sets an index building
    report.conclude(met | {"publishing": large <= PUBLISHING_GROWTH * small})


if __name__ == "__main__":
    main()
