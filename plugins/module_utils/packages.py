"""The package database, read without Ansible's package modules, which take many seconds to say "nothing to do"."""

from typing import Dict, Sequence

from .host import Host


def installed_versions(host: Host, names: Sequence[str]) -> Dict[str, str]:
    """The version of each named package that is installed."""
    if not names:
        return {}
    if host.has("dpkg-query"):
        query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Version}\n"]
    else:
        query = ["rpm", "--query", "--queryformat=installed %{NAME} %{VERSION}-%{RELEASE}\n"]
    # Both exit non-zero when a package is absent, and still list the others.
    rows = (line.split() for line in host.attempt([*query, *names]).stdout.splitlines())
    return {row[1]: row[2] for row in rows if row[:1] == ["installed"]}
