"""Tool output in the shape of the real thing, with numbers that are easy to follow."""

import json

RULE = "-" * 87 + "\n"
LATENCY_TABLE = (
    " Mtu             : 4096[B]\n"
    + RULE
    + " #bytes #iterations    t_min[usec]    t_max[usec]  t_typical[usec]    t_avg[usec]    t_stdev[usec]   "
    "99% percentile[usec]   99.9% percentile[usec] \n"
    "Conflicting CPU frequency values detected: 1200.000000 != 2400.000000. CPU Frequency is not max.\n"
    " 4096    200          2.10           9.90         2.50     \t       2.75        \t0.31   \t\t3.60    \t\t8.25   \n"
    + RULE
)


def bandwidth_table(unit="Gb/sec", peak="0.00", average="32.77", rate="1.000000"):
    heading = f" #bytes     #iterations    BW peak[{unit}]    BW average[{unit}]   MsgRate[Mpps]\n"
    return f"{RULE}{heading} 4096       200            {peak}               {average}  \t\t   {rate}\n{RULE}"


def direction(ios=1000, runtime=1000):
    levels = {"99.000000": 3000, "99.900000": 4500, "99.990000": 6000, "99.999000": 7500}
    return {
        "io_bytes": ios * 4096,
        "bw_bytes": ios * 4096,
        "bw": ios * 4,
        "iops": float(ios),
        "runtime": runtime if ios else 0,
        "total_ios": ios,
        "clat_ns": {"mean": 0.0},
        "lat_ns": {"mean": 2345.678, "N": ios, "percentile": levels} if ios else {"mean": 0.0, "N": 0},
    }


def fio_report(error=0, steadystate=None, **directions):
    idle = {name: direction(0) for name in ("read", "write", "trim")}
    job = {"jobname": "client", "error": error, **idle, **(directions or {"read": direction()})}
    job |= {"steadystate": steadystate} if steadystate else {}
    return json.dumps({"fio version": "fio-3.33", "jobs": [job]}, indent=2) + "\n"
