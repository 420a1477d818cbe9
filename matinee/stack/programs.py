"""Installing PostgreSQL, Redis and MinIO from conda-forge, which needs neither Docker nor root."""

import asyncio
import hashlib
import os
from collections.abc import Callable
from pathlib import Path

import rattler
from filelock import FileLock

from schemas.errors import MatineeError

# A data folder belongs to one major version of Postgres.
_PACKAGES = ("postgresql 18.*", "pgvector >=0.8.1", "redis-server 8.*", "minio-server")


def installed(cache_folder: Path, announce: Callable[[str], None]) -> Path:
    """The folder that holds the servers' programs."""
    prefix = cache_folder / f"servers-{hashlib.sha256(repr(_PACKAGES).encode()).hexdigest()[:8]}"
    complete = prefix / ".complete"
    with FileLock(f"{prefix}.lock"):
        if not complete.exists():
            announce("Downloading PostgreSQL, Redis and MinIO")
            try:
                asyncio.run(_install(prefix, cache_folder / "conda"))
            except Exception as error:  # rattler's errors have no common base
                raise MatineeError(
                    f"The servers could not be downloaded from conda-forge: {error}. "
                    "Check the network, then try again."
                ) from error
            os.sync()  # or a power cut could leave them empty, and marked complete
            complete.touch()
    return prefix / "bin"


async def _install(prefix: Path, downloads: Path) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        _PACKAGES,
        gateway=rattler.Gateway(cache_dir=downloads / "repodata", show_progress=True),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages")
