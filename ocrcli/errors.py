"""Errors that carry their cause, their remedy and the command's exit code."""

from collections.abc import Callable

Notify = Callable[[str], None]  # It takes one line for the user.


class OcrError(Exception):
    exit_code = 1

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()


class InputError(OcrError):
    """One input can't be read. The others still can."""


class AbandonedError(InputError):
    """Nobody waits for this input's result any more, so the work on it has stopped."""

    def __init__(self, message: str = "The work on it was stopped.", hint: str = "") -> None:
        super().__init__(message, hint)


class OutputError(OcrError):
    """Results can't be stored, so going on would be pointless."""


class UsageError(OcrError):
    exit_code = 2


class WeightsError(OcrError):
    exit_code = 3


class FetchError(WeightsError):
    """A file can't be downloaded. Nothing is wrong with those that are here."""


class DeviceError(OcrError):
    exit_code = 3


class PluginError(OcrError):
    exit_code = 3


class FallbackWarning(UserWarning):
    """The best model or device can't be had, so a lesser one is used."""


class NoticeWarning(UserWarning):
    """This carries a notice that the command would print on standard error."""


class UnreadWarning(NoticeWarning):
    """Some of an input's text could not be read."""


def unexpected(error: Exception) -> InputError:
    """Wrap another library's exception, so that it fails only the input that caused it."""
    return InputError(f"Reading it failed with {type(error).__name__}: {describe(error)}.")


def describe(error: BaseException) -> str:
    """Put another library's error on one line."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return " ".join(str(error).split()).rstrip(".") or type(error).__name__
