"""The distribution's fio on a file in the initiator's memory: what that host does without a link or a target."""

from ....module_utils.base.units import round_up
from ...model.flows import Flow
from ...model.labels import LOCAL
from ...model.profiles import Profile
from ...model.records import INITIATOR, Parameters, ProcessOutcome
from ..interface import COUNT, NO_DDIO, SIZE, Command, Needs, Readout
from . import offered
from .base import FioTool, fio_schema, timed_needs
from .jobfile import READ_SHARE, RW, load_options, timing


class FioLocal(FioTool):
    name = "fio_local"
    schema = fio_schema(
        "rw", "bs", rw=RW, bs=SIZE, threads=COUNT, rwmixread=READ_SHARE, rate_iops=COUNT, **offered.SCHEMA
    )

    def resolve_load(self, given: Parameters, profile: Profile) -> Parameters:
        parameters = {"threads": 1, "rwmixread": 70, **given, "iodepth": 1}
        if not parameters["rw"].endswith("rw"):
            del parameters["rwmixread"]
        return {**parameters, "size": round_up(parameters["bs"], profile.bytes_per_thread), **timing(profile)}

    def needs(self, parameters: Parameters) -> Needs:
        return timed_needs(
            parameters,
            {"fio": "fio"},
            transport=LOCAL,
            has_server=False,
            state_choices=NO_DDIO,
            working_ends=(INITIATOR,),
        )

    def client(self, parameters: Parameters, _flow: Flow) -> Command:
        # The threads share one file, in the job's directory under /run.
        options = {"ioengine": "psync", "filename": "data", "size": parameters["size"], "thread": True}
        options |= {"numjobs": parameters["threads"], "rate_iops": parameters.get("rate_iops")}
        return offered.client(parameters, "fio", {**options, **load_options(parameters)})

    def read(self, parameters: Parameters, flow: Flow, client: ProcessOutcome, server: ProcessOutcome) -> Readout:
        """No traffic shows where an offered load ends, and the reading of fio's log follows it."""
        found = super().read(parameters, flow, client, server)
        time = found.time._replace(goes_on=offered.is_offered(parameters))
        if (ended := offered.end_of_load(client)) and time.seconds:
            # fio's start and its file's layout come before the ramp, and may take as long as a short repeat.
            time = time._replace(lead=max(ended - time.seconds, time.lead))
        return found._replace(time=time)


TOOL = FioLocal()
