"""Stands in for ipmctl and two Optane modules on each of two sockets."""

MODULE_BYTES = 128 << 30
CAPACITY = MODULE_BYTES + (400 << 20)
FRESH = {
    "version": "03.00.00.0468",
    # By socket: the properties in force, and those of a pending goal.
    "sockets": {"0": {"Reserved": "100"}, "1": {"Reserved": "100"}},
    "goals": {},
    "set_ids": {"0": "0xa0", "1": "0xa1"},
    "health": {},
    "region_health": "Healthy",
    "allowed_volatile": "Memory Mode",
    "allowed_app_direct": "App Direct",
    # What the firmware does with a goal: applies, drops or fails.
    "firmware": "applies",
    "goal_status": "New",
    "created": 0,
}


def reboot(state):
    if state["firmware"] == "applies":
        state["sockets"].update(state["goals"])
    if state["firmware"] == "fails":
        state["goal_status"] = "Failed - Bad request"
    else:
        state["goals"] = {}


def _xml(tag, records):
    if not records:
        return '<?xml version="1.0"?>\n<Results>\n<Result>\nThere is nothing of this kind.\n</Result>\n</Results>'
    bodies = ("".join(f"<{key}>{value}</{key}>" for key, value in record.items()) for record in records)
    return f'<?xml version="1.0"?>\n <{tag}List>{"".join(f"<{tag}>{body}</{tag}>" for body in bodies)}</{tag}List>'


def _shares(properties):
    """Of one module: the volatile and the persistent bytes, and whether those are interleaved."""
    memory, reserved = (int(properties.get(key, 0)) for key in ("MemoryMode", "Reserved"))
    interleaved = properties.get("PersistentMemoryType", "AppDirect") == "AppDirect"
    return MODULE_BYTES * memory // 100, MODULE_BYTES * (100 - memory - reserved) // 100, interleaved


def _places(by_socket):
    for socket, properties in by_socket.items():
        for slot in (0, 1):
            yield {"SocketID": f"0x000{socket}", "DimmID": f"0x{socket}{slot}01"}, _shares(properties)


def _modules(state):
    return [
        {
            **place,
            "Capacity": f"{CAPACITY} B",
            "MemoryCapacity": f"{memory} B",
            "HealthState": state["health"].get(place["DimmID"], "Healthy"),
            "LockState": "Disabled",
            "FWVersion": "01.02.00.5000",
            "AvgPowerLimit": "15000 mW",
        }
        for place, (memory, _, _) in _places(state["sockets"])
    ]


def _regions(state):
    for socket, properties in state["sockets"].items():
        _, persistent, interleaved = _shares(properties)
        count = 0 if not persistent else 1 if interleaved else 2
        for number in range(count):
            yield {
                "SocketID": f"0x000{socket}",
                "PersistentMemoryType": "AppDirect" if interleaved else "AppDirectNotInterleaved",
                "Capacity": f"{persistent * 2 // count} B",
                "HealthState": state["region_health"],
                "ISetID": hex(int(state["set_ids"][socket], 0) + 16 * number),
            }


def _goals(state):
    return [
        {
            **place,
            "MemorySize": f"{memory} B",
            "AppDirect1Size": f"{persistent} B",
            "AppDirect1Settings": "x2 - 4KB iMC x 4KB Channel" if interleaved else "x1 (ByOne)",
            "AppDirect2Size": "0 B",
            "Status": state["goal_status"],
        }
        for place, (memory, persistent, interleaved) in _places(state["goals"])
    ]


def _show(state, target):
    if target == "-capabilities":
        cached = any(_shares(properties)[0] for properties in state["sockets"].values())
        return (
            f"AllowedVolatileMode={state['allowed_volatile']}\nCurrentVolatileMode={'2LM' if cached else '1LM'}\n"
            f"AllowedAppDirectMode={state['allowed_app_direct']}"
        )
    tag, records = {"-dimm": ("Dimm", _modules), "-region": ("Region", _regions), "-goal": ("ConfigGoal", _goals)}[
        target
    ]
    return _xml(tag, list(records(state)))


def run(state, argv, cwd):
    if argv == ["version"]:
        return 0, f"Persistent Memory Command Line Interface Version {state['version']}"
    if not state["sockets"]:
        return 1, "No PMem modules in the system."
    if argv[0] == "show":
        return 0, _show(state, argv[-1])
    socket = argv[argv.index("-socket") + 1]
    if argv[0] == "delete":
        del state["goals"][socket]
    elif socket in state["goals"] or "-f" not in argv:
        return 1, "A goal is pending, or there was no confirmation."
    else:
        state["goals"][socket] = dict(word.split("=") for word in argv if "=" in word)
        state.update(created=state["created"] + 1, goal_status="New")
    return 0, "A reboot is required."
