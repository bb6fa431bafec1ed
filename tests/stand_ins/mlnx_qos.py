"""Stands in for mlnx_qos and a NIC with DCB."""

FRESH = {"trust": "pcp", "pfc": "0,0,0,0,0,0,0,0", "ignores_writes": False}


def reboot(state):
    state.update(trust=FRESH["trust"], pfc=FRESH["pfc"])


def run(state, argv, cwd):
    for option in ("trust", "pfc"):
        if f"--{option}" in argv and not state["ignores_writes"]:
            state[option] = argv[argv.index(f"--{option}") + 1]
    table = f"\tpriority    {'   '.join('01234567')}\n\tenabled     {state['pfc'].replace(',', '   ')}   "
    return 0, f"DCBX mode: OS controlled\nPriority trust state: {state['trust']}\nPFC configuration:\n{table}"
