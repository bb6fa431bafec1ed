"""Stands in for mstconfig and a ConnectX card's firmware."""

NAMES = {"1": "IB(1)", "2": "ETH(2)"}
ETHERNET = {"SRIOV_EN": "False(0)", "LINK_TYPE_P1": "ETH(2)", "LINK_TYPE_P2": "ETH(2)"}
FRESH = {"current": ETHERNET, "next": {}, "needs_power_cycle": False, "locked_down": False}


def reboot(state):
    if not state["needs_power_cycle"]:
        state.update(current={**state["current"], **state["next"]}, next={})


def run(state, argv, cwd):
    if state["locked_down"]:
        return 3, "-E- Failed to open the device"
    if "set" in argv:
        name, code = argv[-1].split("=")
        state["next"][name] = NAMES[code]
        return 0, "Applying... Done!"
    lines = ["Device type:    ConnectX5", "", f"Configurations:   {'Default  Current  ' * ('-e' in argv)}Next Boot"]
    for name, current in state["current"].items():
        staged = state["next"].get(name, current)
        columns = [ETHERNET[name], current, staged] if "-e" in argv else [staged]
        lines.append(f"{' *'[len(set(columns)) > 1]}        {name:32}" + "".join(f"{value:16}" for value in columns))
    return 0, "\n".join(lines)
