"""A setting: something on a host that can be read, written, and so put back."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Dict, Type

from ..base.host import Host
from ..base.problem import Problem


class Keep(Problem):
    """Why a setting is better left as it is than put back. It is reported, and is no failure."""


class Context:
    def __init__(self, host: Host, params: Dict[str, Any]) -> None:
        self.host = host
        self.params = params


class Setting(ABC):
    """Its `kind`, `title` and `args` go into the hosts' journals, from which any later release must rebuild it."""

    KINDS: ClassVar[Dict[str, Type["Setting"]]] = {}
    # The name under which journals know the class. No two classes may share one.
    kind: ClassVar[str]
    # Formatted with `args`. It must be unique on a host.
    title: ClassVar[str]
    # A setting that does not last is undone by a reboot.
    lasts: ClassVar[bool] = False
    needs_reboot: ClassVar[bool] = False
    # It serves only the points that are being measured.
    temporary: ClassVar[bool] = False
    # How long a written value may take to show.
    settles_within: ClassVar[float] = 0
    remedy: ClassVar[str] = "See the kernel's log."

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            Setting.KINDS[cls.kind] = cls
        elif "title" in vars(cls):
            # Under its parent's kind, the journal would have it put back as something else.
            raise TypeError(f"{cls.__name__} has a title of its own, and so needs a kind of its own.")

    def __init__(self, context: Context, **args: Any) -> None:
        self.host, self.params, self.args = context.host, context.params, args
        self.name = self.title.format(**args)

    @abstractmethod
    def read(self) -> Any:
        """The value in force, as JSON would store it."""

    def staged(self) -> Any:
        """The value that the next boot will bring, for a setting that needs one."""
        return self.read()

    def permit(self, value: Any) -> None:  # noqa: B027
        """Raise Problem if the value must not be written. Dry runs ask too."""

    @abstractmethod
    def write(self, value: Any) -> None: ...

    def permit_undo(self, value: Any) -> None:  # noqa: B027
        """Raise Keep if it is better left than put back to the value. Dry runs ask too."""

    def undo(self, value: Any) -> None:
        self.permit(value)
        self.write(value)

    def conceals(self, value: Any) -> bool:  # noqa: ARG002
        """Whether this reading may stand for a value that we wrote."""
        return False

    def why_stuck(self) -> str:
        """What the tool says of a staged value that a reboot did not apply."""
        return ""


class Attribute(Setting):
    """A file in /sys or /proc."""

    kind = "Attribute"
    title = "{path}"
    # cpufreq applies its limits in the background.
    settles_within = 2

    def read(self) -> str:
        return self.host.read(self.args["path"])

    def write(self, value: str) -> None:
        try:
            self.host.path(self.args["path"]).write_text(f"{value}\n")
        except OSError as error:
            raise Problem(f"{self.name} does not take {value}: {error.strerror}.", self.remedy) from error


class Service(Setting):
    kind = "Service"
    title = "the service {unit}"
    remedy = "See `systemctl status`."

    def read(self) -> str:
        return "running" if is_running(self.host, self.args["unit"]) else "stopped"

    def write(self, value: str) -> None:
        self.host.run(["systemctl", "start" if value == "running" else "stop", self.args["unit"]], self.remedy)


def is_running(host: Host, unit: str) -> bool:
    return host.has("systemctl") and host.attempt(["systemctl", "is-active", "--quiet", unit]).returncode == 0
