"""Why a file could not be read, and whether that is the file's fault."""

import errno

import numpy as np

from schemas.errors import BadInputError

# Not EIO or EPERM, which FFmpeg also gives for bad data.
_MACHINE_FAULTS = {errno.EACCES, errno.EAGAIN, errno.EMFILE, errno.ENFILE, errno.ENOSPC}
_SPARE_BYTES = 2**29


class IncompleteError(BadInputError):
    """The file is cut short. If it is still being copied, it may yet become whole."""

    def __init__(self, symptom: str) -> None:
        super().__init__(
            f"The file is damaged or incomplete: {symptom}. Copy or download it again."
        )


def raise_if_machine_fault(error: Exception) -> None:
    """Call before blaming the file for `error`."""
    if isinstance(error, MemoryError) or getattr(error, "errno", None) in _MACHINE_FAULTS:
        raise error
    check_memory()


def check_memory() -> None:
    """Raise MemoryError if little is left. Decoders report a failed allocation as bad data."""
    np.empty(_SPARE_BYTES, np.uint8)  # never touched, so it costs nothing
