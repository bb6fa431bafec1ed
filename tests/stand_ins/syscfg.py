"""Stands in for Intel's syscfg. Like it, this shows a value as soon as it is staged."""

SWITCH = {"Disabled": "00", "Enabled": "01"}
CODES = {
    "Package C-State": {"C0/C1 state": "00", "C6(Retention) state": "03"},
    "C1E": SWITCH,
    "CPU Power and Performance Policy": {"Balanced Performance": "02", "Performance": "01"},
    "Set Fan Profile": {"Performance": "01", "Acoustic": "02"},
    "Intel(R) Turbo Boost Technology": {"Enabled": "01", "Disabled": "00"},
    "Energy Efficient Turbo": {"Disabled": "01", "Enabled": "00"},
    "Intel(R) Hyper-Threading Tech": {"Disabled": "01", "Enabled": "00"},
    "Intel(R) Virtualization Technology": SWITCH,
    "PCIe Allocating Write Flows": {"Non-Allocating": "00", "Allocating": "01"},
}
FRESH = {"values": {name: list(codes)[-1] for name, codes in CODES.items()}, "ignores_writes": False}


def reboot(state):
    """What it shows does not change."""


def run(state, argv, cwd):
    values = state["values"]
    if argv[0] == "/s":
        lines = [f"{name}={value}   ;Options: ..." for name, value in values.items()]
        users = ["[BMC::USERS::2]", "UserName=operator", "[BIOS::Security]", "Administrator Password=hunter2"]
        (cwd / argv[1]).write_text("\n".join(["[BIOS::Advanced]", *lines, *users]))
        return 0, "Successfully Completed"
    name = argv[2]
    if name not in values:
        return 1, "Error: Invalid BIOS variable"
    if argv[0] == "/d":
        possible = "".join(f"{value} : {code}\n" for value, code in CODES[name].items())
        return 0, f"{name}\n====\nCurrent Value : {values[name]}\n-----\nPossible Values\n-----\n{possible}"
    if not state["ignores_writes"]:
        values[name] = next(value for value, code in CODES[name].items() if int(code) == int(argv[3]))
    return 0, "Successfully Completed"
