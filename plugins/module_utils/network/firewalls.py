"""Lets a peer in through a host's firewall, on the test link and until the next boot.

RDMA NICs bypass the firewall. Soft-RoCE, perftest's handshake and the check of the link do not.
"""

import json
import re
from typing import Any, Dict, List

from ..base.host import Host
from ..settings.setting import Context, is_running
from .netdev import InterfaceSetting

COMMENT = "rpma-testbed"


def _iptables(ipv6: bool) -> str:
    return "ip6tables" if ipv6 else "iptables"


class Opening(InterfaceSetting):
    remedy = "Let the peer in by hand, and set roce_open_firewall: false."

    def permit(self, _value: str) -> None:
        """Letting a peer in cannot cut an SSH session."""

    @property
    def is_ipv6(self) -> bool:
        return ":" in self.args["peer"]


class FirewalldRule(Opening):
    kind = "FirewalldRule"
    title = "firewalld for {peer} on {interface}"

    def _command(self, verb: str) -> List[str]:
        rule = f'rule family="{"ipv6" if self.is_ipv6 else "ipv4"}" source address="{self.args["peer"]}" accept'
        return ["firewall-cmd", f"--zone={self.args['zone']}", f"--{verb}-rich-rule={rule}"]

    def read(self) -> str:
        return "closed" if self.host.attempt(self._command("query")).returncode else "open"

    def write(self, value: str) -> None:
        self.host.run(self._command("add" if value == "open" else "remove"), self.remedy)


class IptablesRule(Opening):
    """Also for ufw, which leaves other rules in the INPUT chain alone."""

    kind = "IptablesRule"
    title = "iptables for {peer} on {interface}"

    def _command(self, verb: str) -> List[str]:
        rule = ["-i", self.interface, "-s", self.args["peer"], "-m", "comment", "--comment", COMMENT, "-j", "ACCEPT"]
        return [_iptables(self.is_ipv6), "--wait", verb, "INPUT", *rule]

    def read(self) -> str:
        return "closed" if self.host.attempt(self._command("--check")).returncode else "open"

    def write(self, value: str) -> None:
        self.host.run(self._command("--insert" if value == "open" else "--delete"), self.remedy)


class NftablesRule(Opening):
    """An accept in a table of our own would not overrule a drop in theirs."""

    kind = "NftablesRule"
    title = "nftables ({family} {table} {chain}) for {peer} on {interface}"

    def _chain(self) -> List[str]:
        return [self.args[key] for key in ("family", "table", "chain")]

    def _comment(self) -> str:
        return f'"{COMMENT} {self.interface} {self.args["peer"]}"'

    def _handles(self) -> List[str]:
        listing = self.host.attempt(["nft", "--handle", "list", "chain", *self._chain()]).stdout
        return re.findall(rf"{re.escape(self._comment())} # handle (\d+)", listing)

    def read(self) -> str:
        return "open" if self._handles() else "closed"

    def write(self, value: str) -> None:
        if value == "open":
            version = "ip6" if self.is_ipv6 else "ip"
            rule = f'iifname "{self.interface}" {version} saddr {self.args["peer"]} accept comment {self._comment()}'
            self.host.run(["nft", "insert", "rule", *self._chain(), rule], self.remedy)
        else:
            for handle in self._handles():
                self.host.run(["nft", "delete", "rule", *self._chain(), "handle", handle], self.remedy)


def _loaded(host: Host, *modules: str) -> bool:
    """Asking the tools would load the modules, and an audit changes nothing."""
    return any(host.path(f"/sys/module/{module}").exists() for module in modules)


def _iptables_filters(host: Host, ipv6: bool) -> bool:
    if not (host.has(_iptables(ipv6)) and _loaded(host, "nf_tables", "ip6table_filter" if ipv6 else "iptable_filter")):
        return False
    rules = host.attempt([_iptables(ipv6), "--wait", "--list-rules", "INPUT"]).stdout
    return bool(re.search(r"^-P INPUT DROP|-j (DROP|REJECT|ufw6?-)", rules, re.MULTILINE))


def _filtering_chains(host: Host, ipv6: bool) -> List[Dict[str, Any]]:
    if not (host.has("nft") and _loaded(host, "nf_tables")):
        return []
    objects = json.loads(host.run(["nft", "--json", "--terse", "list", "ruleset"]))["nftables"]
    refusing = [
        (entry["rule"]["family"], entry["rule"]["table"], entry["rule"]["chain"])
        for entry in objects
        if any("drop" in step or "reject" in step for step in entry.get("rule", {}).get("expr", []))
    ]
    places = [
        (chain["family"], chain["table"], chain["name"], chain.get("policy"))
        for chain in (entry["chain"] for entry in objects if "chain" in entry)
        if chain.get("hook") == "input" and chain["family"] in ("ip6" if ipv6 else "ip", "inet")
    ]
    # firewalld and iptables keep their own tables.
    return [
        {"family": family, "table": table, "chain": name}
        for family, table, name, policy in places
        if table != "firewalld" and name != "INPUT" and (policy == "drop" or (family, table, name) in refusing)
    ]


def openings(context: Context, interface: str, peers: List[str]) -> List[Opening]:
    """One for each peer in each firewall that is filtering."""
    host, ipv6 = context.host, any(":" in peer for peer in peers)
    found: List[Opening] = []
    if host.has("firewall-cmd") and is_running(host, "firewalld"):
        zone = host.attempt(["firewall-cmd", f"--get-zone-of-interface={interface}"])
        name = (host.run(["firewall-cmd", "--get-default-zone"]) if zone.returncode else zone.stdout).strip()
        found += [FirewalldRule(context, interface=interface, peer=peer, zone=name) for peer in peers]
    if _iptables_filters(host, ipv6):
        found += [IptablesRule(context, interface=interface, peer=peer) for peer in peers]
    for chain in _filtering_chains(host, ipv6):
        found += [NftablesRule(context, interface=interface, peer=peer, **chain) for peer in peers]
    return found
