"""The facts of a testbed, of which a comparison and a trend name those that differ."""

from collections.abc import Mapping

from ...model.host_facts import HostFacts
from .. import hosts


def facts_of(host: HostFacts, title: str) -> dict[str, str]:
    described = hosts.describe(host).items()
    facts = {f"{title}, {section}: {label}": value for section, rows in described for label, value in rows.items()}
    return facts | {f"{title}, drift": "; ".join(hosts.drift(host) + hosts.untuned(host))}


def differences(before: Mapping[str, str], after: Mapping[str, str]) -> list[tuple[str, str, str]]:
    """Returns the name and both values of each fact that differs."""
    both = ((name, before.get(name) or "none", after.get(name) or "none") for name in {**before, **after})
    return [(name, was, now) for name, was, now in both if was != now]
