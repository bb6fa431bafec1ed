"""Flows between the made-up hosts, for tests that call a tool themselves."""

from made_up_hosts import change, hosts

from plugins.plugin_utils.model.flows import Endpoint, Flow


def flow_of(service_port=7204, **link):
    """Both ends' ports get these facts."""
    return Flow(*(Endpoint(name, change(host, link=link)) for name, host in hosts().items()), service_port)
