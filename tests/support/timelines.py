"""Time lines in the sampler's format. test_supervisor.py holds the real sampler against the same reader."""

from plugins.module_utils.jobs.sampler import COLUMNS


def timeline(gbps, own=1.0, others=0.0, column=0):
    """One row a second, with a quiet second at each end. `column` is 0 for bytes sent, and 1 for bytes received."""
    rows, moved = [COLUMNS], 0
    for second, rate in enumerate([0, 0, *gbps, 0]):
        moved += round(rate * 1e9 / 8)
        wire = f"{moved},0" if column == 0 else f"0,{moved}"
        rows.append(f"{second},{wire},{(own + others) * second},0,0,{own * second},0,0")
    return "\n".join([*rows, ""])
