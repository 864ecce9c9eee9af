"""Why a job failed, and why a request was refused."""

from vivavoce_common.contracts.base import Model

RELEASED = "released"
"""The failure code with which a worker hands a step back at no cost."""
DISK_FULL = "disk_full"
"""The failure code with which it puts a step off, at no cost either, until there is room."""


class Error(Model):
    """Why a job failed."""

    code: str
    message: str = ""
    retryable: bool = False


class JobError(Exception):
    """Raised by an analyzer or a handler to fail its job with a named cause."""

    def __init__(self, code: str, message: str, retryable: bool = False) -> None:
        super().__init__(code, message, retryable)
        self.error = Error(code=code, message=message, retryable=retryable)

    @staticmethod
    def of(error: Error) -> "JobError":
        return JobError(error.code, error.message, error.retryable)

    def __str__(self) -> str:
        return f"{self.error.code}: {self.error.message}"


class Problem(Model):
    """An RFC 9457 reply: `code` is stable, and `detail` names the field and the cure."""

    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str
