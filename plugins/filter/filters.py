"""Filters that read a tool's raw output, or a time as people write it."""

from collections.abc import Callable, Sequence
from typing import Any

from ansible.errors import AnsibleFilterError

from ..module_utils.base.problem import Problem
from ..module_utils.base.units import parse_seconds
from ..plugin_utils.model.records import Reading
from ..plugin_utils.tools.fio import fio_output
from ..plugin_utils.tools.iperf import iperf_output
from ..plugin_utils.tools.perftest import perftest_output


def as_filter(parse: Callable[[str], Sequence[Reading]]) -> Callable[[Any], Sequence[Reading]]:
    def apply(text: Any) -> Sequence[Reading]:
        if not isinstance(text, str):
            raise AnsibleFilterError(f"Give the tool's output as text, not as {type(text).__name__}.")
        try:
            return parse(text)
        except Problem as problem:
            raise AnsibleFilterError(str(problem)) from None

    return apply


def seconds(given: Any, what: str = "A time") -> float:
    try:
        return parse_seconds(given, what)
    except Problem as problem:
        raise AnsibleFilterError(str(problem)) from None


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {
            "seconds": seconds,
            "parse_fio": as_filter(fio_output.parse),
            "parse_iperf": as_filter(iperf_output.parse),
            "parse_perftest": as_filter(perftest_output.parse),
        }
