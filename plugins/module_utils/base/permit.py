"""A permit to erase. Only the erase gate makes one that names anything."""

from typing import Sequence

from .host import AnyPath, Host
from .problem import Problem


class Permit:
    """A permit to erase its subjects. The default one has no subject, and so permits nothing."""

    def __init__(self, host: Host, *subjects: str) -> None:
        self.host, self.subjects = host, frozenset(subjects)

    def run(self, argv: Sequence[AnyPath], remedy: str = "", timeout: float = 300, alias: str = "") -> None:
        """`alias` is another name under which this command reaches the subject, such as a DRBD resource's."""
        self.host.erasable = self.subjects | {alias} if alias and self.subjects else self.subjects
        try:
            self.host.run(argv, remedy, timeout=timeout)
        finally:
            self.host.erasable = frozenset()

    def require(self, subject: str) -> None:
        """Raises Problem unless the permit covers the subject.

        This guards what erases without a command, such as an export.
        """
        if subject not in self.subjects:
            raise Problem(f"{subject} has no permit of the erase gate.", "This is a fault of rpma.testbed.")
