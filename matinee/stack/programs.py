"""Installing PostgreSQL, Redis and MinIO from conda-forge, which needs neither Docker nor root."""

import asyncio
import hashlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import rattler
from filelock import FileLock

from schemas.errors import MatineeError

# A data folder belongs to one major version of Postgres.
_SERVERS = ("postgresql 18.*", "pgvector >=0.8.1", "redis-server 8.*", "minio-server")


def installed(
    cache_folder: Path,
    announce: Callable[[str], None],
    name: str = "servers",
    packages: Sequence[str] = _SERVERS,
) -> Path:
    """The folder that holds the programs."""
    prefix = cache_folder / f"{name}-{hashlib.sha256(repr(packages).encode()).hexdigest()[:8]}"
    complete = prefix / ".complete"
    with FileLock(f"{prefix}.lock"):
        if not complete.exists():
            announce(f"Downloading {', '.join(each.split()[0] for each in packages)}")
            try:
                asyncio.run(_install(packages, prefix, cache_folder / "conda"))
            except Exception as error:  # rattler's errors have no common base
                raise MatineeError(
                    f"The {name} could not be downloaded from conda-forge: {error}. "
                    "Check the network, then try again."
                ) from error
            os.sync()  # or a power cut could leave them empty, and marked complete
            complete.touch()
    return prefix / "bin"


async def _install(packages: Sequence[str], prefix: Path, downloads: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=downloads / "repodata", show_progress=True),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages")
