"""Time lines in the sampler's format. test_supervisor.py holds the real sampler against the same reader."""

import math

from plugins.module_utils.jobs.sampler import COLUMNS


def timeline(gbps, own=1.0, others=0.0, column=0):
    """One row a second, with a quiet second at each end. `column` is 0 for bytes sent, and 1 for bytes received."""
    rows, moved = [COLUMNS], 0
    for second, rate in enumerate([0, 0, *gbps, 0]):
        moved += round(rate * 1e9 / 8)
        wire = f"{moved},0" if column == 0 else f"0,{moved}"
        rows.append(f"{second},{wire},{(own + others) * second},0,0,{own * second},0,0,{min(own, 1) * second}")
    return "\n".join([*rows, ""])


def sampled(gbps, load, end, interval, refresh=None, phase=0.0, late=lambda: 0.0, column=0):
    """An even load from `load[0]` to `load[1]` s, as the sampler sees it beside a process that ends at `end` s.

    With `refresh`, the counter changes only that often, first at `phase`. `late` gives each sample's delay.
    """
    times = [0, *(step * interval + late() for step in range(1, math.ceil(end / interval)))]
    rows = [COLUMNS]
    for time in [*(one for one in times if one < end), end]:
        seen = time - (time - phase) % refresh if refresh else time
        moved = round(gbps * 1e9 / 8 * (min(max(seen, load[0]), load[1]) - load[0]))
        busy = min(max(time, load[0]), load[1]) - load[0]
        wire = f"{moved},0" if column == 0 else f"0,{moved}"
        rows.append(f"{time:.4f},{wire},{busy},0,0,{busy},0,0,{busy}")
    return "\n".join([*rows, ""])
