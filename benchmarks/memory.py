"""The whole stack's memory: idle with models loaded, and at its peak on a short and a long video.

    python -m benchmarks.memory

Memory is the proportional set size of every process, which counts a shared page once. The idle
figure is taken after some work, with DETR, the larger detector.
"""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import psutil

from benchmarks import report
from benchmarks.inputs import data, random_yolo
from benchmarks.installation import Installation, running
from matinee.service.demo import footage_folder
from workers.models.detector_choice import DETR

IDLE_TARGET_GB = 4
GROWTH_TARGET = 1.3


def gigabytes(matinee: Installation, measure: str = "pss") -> float:
    total = 0
    for process in matinee.family():
        with suppress(psutil.NoSuchProcess):
            total += getattr(process.memory_full_info(), measure)
    return total / 10**9


def repeat(source: Path, target: Path, seconds: int) -> None:
    """Write `source` again and again, without encoding it anew."""
    with av.open(source) as original, av.open(target, "w") as longer:
        stream = original.streams.video[0]
        assert stream.duration
        assert stream.time_base
        copy = longer.add_stream_from_template(stream)
        for offset in range(0, int(seconds / stream.time_base), stream.duration):
            original.seek(0)
            for packet in original.demux(stream):
                if packet.pts is not None and packet.dts is not None:
                    packet.pts, packet.dts = packet.pts + offset, packet.dts + offset
                    packet.stream = copy
                    longer.mux(packet)


def peak(minutes: int) -> float:
    with TemporaryDirectory() as folder, running(detector=random_yolo()) as matinee:
        video = Path(folder) / "video.mp4"
        repeat(data("trailers/bbb_opening_480p.mp4"), video, 60 * minutes)
        with ThreadPoolExecutor() as pool:
            adding, highest = pool.submit(matinee.run, "add", video, "--wait"), 0.0
            while wait([adding], timeout=0.5).not_done:
                highest = max(highest, gigabytes(matinee))
            adding.result()
        return highest


def main() -> None:
    with running(detector=DETR) as matinee:
        matinee.run("add", footage_folder(), "--wait")
        idle, resident = gigabytes(matinee), gigabytes(matinee, "rss")
    short, long = peak(2), peak(20)
    report.header("Idle, GB", "The same as summed RSS", "Peak, 2 min", "Peak, 20 min", "Ratio")
    report.row(*(f"{figure:.2f}" for figure in (idle, resident, short, long, long / short)))
    report.conclude(
        {
            f"idle under {IDLE_TARGET_GB} GB": idle < IDLE_TARGET_GB,
            f"a peak that grows at most {GROWTH_TARGET} times": long / short <= GROWTH_TARGET,
        }
    )


if __name__ == "__main__":
    main()
