"""Filters that read a tool's raw output, or a time as people write it."""

from collections.abc import Callable
from typing import Any

from ansible.errors import AnsibleFilterError

from ..module_utils.problem import Problem
from ..module_utils.units import parse_seconds
from ..plugin_utils import fio_output, iperf_output, perftest_output
from ..plugin_utils.tool import Metric


def as_filter(parse: Callable[[str], list[Metric]]) -> Callable[[Any], list[Metric]]:
    def apply(text: Any) -> list[Metric]:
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
