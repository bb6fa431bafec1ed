"""The two kinds of host state. Each state is one file in this folder that defines STATE, and a role of the same name.

A run calls the role's `enter.yml` with `testbed_state` and `testbed_pair`. The role exports what it has read back as
`testbed_entered`, with the `guards` that must hold during a point.
"""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from ..inputs.schema import validate
from ..model.flows import Endpoint
from ..model.host_facts import HostFacts, ReadBack
from ..model.records import ENDS, TARGET, End


class State:
    name: ClassVar[str]
    # Only if its role has another name.
    role: ClassVar[str] = ""
    # The hosts of a pair on which its role runs.
    ends: ClassVar[tuple[End, ...]] = ENDS
    # The report does not count the kernel's messages that contain one of these.
    routine_messages: ClassVar[tuple[str, ...]] = ()

    def own_queue_pairs(self, _value: Any) -> tuple[str, ...]:
        """Returns the owners under which its own RDMA connections are listed, which the report does not count."""
        return ()


class FixtureState(State):
    """Something that a tool needs set up, such as an export or a mount. It is taken away after each pass.

    Its value is a mapping of settings for its role.
    """

    # Whether it has a drive or a cache behind it. Its points then keep their long times under the profile adaptive.
    settles_slowly: ClassVar[bool] = True


class SwitchedState(State):
    """A setting that a suite names in a series' `state`, sweeps over, or takes from testbed_vary.

    Its role reads the setting back as `value`. Given no value, the role puts the host back as it was found. A role
    that may reboot the host also exports the `boot_id`.
    """

    ends: ClassVar[tuple[End, ...]] = (TARGET,)
    # Its name in reports and messages.
    label: ClassVar[str]
    # The title of a figure's axis that sweeps it, where the label would say too little.
    axis_label: ClassVar[str] = ""
    # The JSON Schema of a value in a series' `state`.
    schema: ClassVar[dict[str, Any]]
    # The value of a point that does not ask for one. None leaves the state out of the point, and so out of its id.
    default: ClassVar[Any] = None
    # What the role is given at the end of a run.
    restored: ClassVar[Any] = None
    # If some hosts switch it with a reboot, this is the value that servers come with. The plan counts from it.
    factory_value: ClassVar[Any] = None
    # Whether every host switches it with a reboot, so that a run needs consent from the start.
    always_reboots: ClassVar[bool] = False
    # If a switch makes the port anew, this pattern matches the differences that it may cause in a host's facts.
    remakes: ClassVar[str] = ""
    # A temporary state is set once provisioning's own settings are in place, and is taken away as a fixture is.
    temporary: ClassVar[bool] = False
    # The programs that its role needs, each mapped to its Debian package.
    programs: ClassVar[dict[str, str]] = {}
    # Whether it bears only on points that cross the link.
    needs_link: ClassVar[bool] = False
    # Whether results.csv has its column even if no point names it.
    is_always_listed: ClassVar[bool] = True

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns of results.csv that `conditions` fills."""
        return (self.name,)

    def place(self, value: Any) -> str:
        """Returns an x value of a figure that sweeps it, as it stands alone in a sentence."""
        return f"{self.name} {value}"

    def parse(self, given: Any) -> Any:
        """Returns the one spelling of a value that goes into a point's id, or raises Problem."""
        validate({self.name: given}, {"properties": {self.name: self.schema}})
        return given

    def value_behind_reboot(self, _host: HostFacts) -> Any:
        """Returns the host's present value if a switch takes a reboot there, and None if a switch is cheap."""
        return None

    def reboot_notice(self, host: str, count: int) -> str:
        return f"Switching {self.label} takes {count} reboots of {host}, the last to put it back."

    def unsupported_reason(self, _wanted: Any, _host: HostFacts) -> str | None:
        """Says why a host at one of its ends cannot be put in this state, if it cannot."""
        return None

    def foreseen(self, _wanted: Any, host: HostFacts) -> HostFacts:
        """Returns the host with the port that `remakes` speaks of, as far as that decides which tools can run."""
        return host

    def as_provisioned(self, _target: HostFacts) -> Any:
        """Returns the value for the column of a point that did not switch it."""
        return None

    def preflight_value(self, _wanted: list[Any], _hosts: Iterable[HostFacts]) -> Any:
        """Returns the value for the preflight of a plan whose points want these values."""
        return self.default

    def role_value(self, wanted: Any, _host: HostFacts) -> Any:
        """Returns what the role is given for a point that wants this value."""
        return wanted

    def levels(self, _target: HostFacts) -> list[Any]:
        """Returns the two values that `make tune` holds against each other. Without any, it is no factor by default."""
        return []

    def why_no_factor(self, _host: HostFacts) -> str | None:
        """Says why a switch could not be shown to have happened, although points can ask for either value."""
        return None

    def cpus(self, _endpoint: Endpoint) -> str:
        """Returns the CPUs on which a point in this state must stay, as in 0-17. It is empty if any will do."""
        return ""

    def mismatch(self, wanted: Any, found: ReadBack) -> str:
        """Says how the reading differs from what the point wants. It is empty if the point may be measured."""
        if "value" in found and wanted in (None, found["value"]):
            return ""
        return f"{self.label} is {found.get('value', 'not readable')}, and was to be {wanted}."

    def conditions(self, found: ReadBack) -> dict[str, Any]:
        return {self.name: found.get("value", "unknown")}

    def shown(self, conditions: Mapping[str, Any], _in_report: bool = False) -> str:
        """Returns the measured value as a table shows it."""
        return str(conditions[self.name])
