"""All that a tool in another collection may import from this one. docs/writing-tools.md explains each name."""

from ..module_utils.base.problem import Problem
from ..module_utils.base.units import parse_seconds, parse_size
from .model.flows import Flow
from .model.labels import ITERATIONS, LOCAL, RDMA
from .model.metrics import HIGHER, LOWER, Meaning
from .model.profiles import Profile
from .tools.interface import Command, Needs, Readout, Server, Tool, schema_of

__all__ = [
    "HIGHER",
    "ITERATIONS",
    "LOCAL",
    "LOWER",
    "RDMA",
    "Command",
    "Flow",
    "Meaning",
    "Needs",
    "Problem",
    "Profile",
    "Readout",
    "Server",
    "Tool",
    "parse_seconds",
    "parse_size",
    "schema_of",
]
