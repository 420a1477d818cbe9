"""Errors whose message is written for the person who will read it."""


class MatineeError(Exception):
    """Something went wrong that the user can act on. The message says how."""


class BadInputError(MatineeError):
    """The link, file or list is at fault, and trying again will not help."""


class PassingError(MatineeError):
    """A failure that may pass. `retry_after` is set when a site asks to be left alone."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class OutageError(MatineeError):
    """Something of Matinee's own is out of order, which is no trailer's fault."""


class ServerAwayError(OutageError):
    def __init__(self, server: str) -> None:
        super().__init__(
            f"{server} does not answer. "
            "If Matinee is not running, start it with `matinee up --detach`."
        )


class NotSetUpError(MatineeError):
    def __init__(self) -> None:
        super().__init__("This installation is not set up yet. Run `matinee up --detach`.")


class NotFoundError(MatineeError):
    """No trailer, film or version has that id."""


class ModelUnavailableError(MatineeError):
    """A pretrained model could not be downloaded or loaded."""


class ServerRefusalError(OutageError):
    """One of Matinee's own servers answers, but will not do as it is asked."""

    def __init__(self, server: str, said: object, setting: str) -> None:
        reason = str(said).strip().partition("\n")[0].rstrip(".")
        super().__init__(f"{server} refused: {reason}. Check the server and {setting}.")
