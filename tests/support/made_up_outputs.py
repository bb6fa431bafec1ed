"""What the tools would print on made-up hardware."""

import bisect
import configparser
import itertools
import json
import math

# In usec: one I/O by itself, and the device's time for each when it is saturated. The fabric adds to the first.
BLOCK_DEVICE, FABRIC = (20, 8), 10
# In usec, at any size.
REPLICATION = {"tcp": 60, "rdma": 40, "appliance": 6, "general": 9}
LOCAL = {"fio_drbd": 25, "rpmem": 1}
ECHO = 35
IDLE = {"io_bytes": 0, "runtime": 0, "lat_ns": {}}

# A peak and a thinning tail, in about as many bins as fio reports: each one's latency over the first, and its share.
SHAPE = [(1.005**step, math.exp(-step / 20) * -math.expm1(-1 / 20)) for step in range(400)]


def model(load, direction):
    """The mean latency in usec: a round trip, or the wait for the link or the medium."""
    slow = load.get("memory") == "pmem"
    trip = 2 + 0.3 * slow + 0.05 * load["rw"].startswith("rand")
    if direction == "write":
        trip += 1.5 + {None: 0, True: 1.5, False: 8}[load.get("busy_wait_polling")]
    each = load["bs"] * 8 / (30e3 if slow and direction == "write" else 94e3)
    return max(trip + each, load["threads"] * load["iodepth"] * each)


def _fio_direction(load, usec, operations):
    bins = {round(900 * usec * factor): count for factor, share in SHAPE if (count := round(operations * share))}
    times, reached, timed = list(bins), list(itertools.accumulate(bins.values())), sum(bins.values())
    levels = {
        f"{level:.6f}": times[bisect.bisect_left(reached, level / 100 * timed)]
        for level in (99, 99.9, 99.99, 99.999)
        if bins
    }
    rate = operations / load["runtime"]
    latency = {"mean": 1000 * usec, "N": timed, "percentile": levels, "bins": bins}
    return {
        "io_bytes": round(operations) * load["bs"],
        "bw_bytes": rate * load["bs"],
        "iops": rate,
        "runtime": 1000 * load["runtime"],
        "lat_ns": latency,
    }


def _fio_report(*jobs):
    return json.dumps({"fio version": "fio-3.33", "jobs": jobs})


def _fio_job(name, **directions):
    return {"jobname": name, "error": 0, **dict.fromkeys(("read", "write"), IDLE), **directions}


def _writes(name, load, usec, depth=1):
    return _fio_job(name, write=_fio_direction(load, usec, depth * load["runtime"] * 1e6 / usec))


def _block_jobs(load, job_file, slowdown):
    jobs = configparser.ConfigParser(allow_no_value=True)
    jobs.read_string(job_file)
    for name in jobs.sections()[1:]:
        depth, runtime = (
            jobs[name].getint("numjobs", 1) * jobs[name].getint("iodepth", 1),
            jobs[name].get("runtime", "9"),
        )
        seconds = float(runtime[:-2]) / 1000 if runtime.endswith("ms") else float(runtime)
        usec = BLOCK_DEVICE[0] + FABRIC * (load["path"] == "fabric") + BLOCK_DEVICE[1] * (depth - 1)
        yield _writes(name, {"bs": 8192, "runtime": seconds}, slowdown * usec, depth)


def _replication(point, slowdown):
    load, tool = point["parameters"], point["tool"]
    way = load.get("transport") or load.get("method")
    usec = slowdown * (ECHO if tool == "fio_echo" else REPLICATION.get(way) or LOCAL[tool])
    if tool != "rpmem":
        return _fio_report(_writes("client", load, usec))
    count = round(load["runtime"] * 1e6 / usec)
    timed = {"operations": count, "nanoseconds": 1e9 * load["runtime"], "bins": {round(1000 * usec): count}}
    return json.dumps({**timed, "written": load["size"], "checksum": "1"})


def iperf_rows(load, end, slowdown=1.0):
    """TCP reaches 80 Gb/s, and UDP loses a quarter."""
    each = (
        (load["rate_mbps"] * 1e6 * (0.75 if end == "server" else 1)) if "datagram" in load else 80e9 / load["threads"]
    )
    each, rows = each / slowdown, []
    for stream in range(load["threads"]):
        ends = [f"192.0.2.1,{40000 + stream}", "192.0.2.2,7204"][:: 1 if end == "client" else -1]
        counts = ",0.011,250,1000,25.000,0" * (end == "server")
        rows.append(
            f"1,{','.join(ends)},{stream},0.0-{load['runtime']:.1f},"
            f"{each * load['runtime'] / 8:.0f},{each:.0f}{counts}\n"
        )
    return "".join(rows)


def check_output(point, found="1"):
    if point["tool"] == "rpmem":
        return json.dumps({"checksum": found})
    return _fio_report({**_writes("at-0", {"bs": 4096, "runtime": 1}, 10), "error": 0 if found == "1" else 84})


def output(point, files, slowdown=1.0, rate=1.0, steady=True):
    load = point["parameters"]
    if point["tool"] == "fio_block":
        return _fio_report(*_block_jobs(load, files["client.fio"], slowdown))
    if point["tool"] == "fio_cached":
        usec = slowdown * 1000 * load["jobs_per_cpu"]
        return _fio_report(_fio_job("client", read=_fio_direction(load, usec, 128e6 * load["runtime"] / usec)))
    if point["tool"] == "iperf":
        return iperf_rows(load, "client", slowdown)
    if point["tool"] == "ib_write_bw":
        rate = 90 / slowdown
        heading = "#bytes #iterations BW average[Gb/sec] MsgRate[Mpps]"
        return f"{heading}\n{load['bs']} 1000 {rate:.2f} {rate * 1e3 / 8 / load['bs']:.6f}\n"
    if point["tool"] in (*LOCAL, "fio_echo"):
        return _replication(point, slowdown)
    depth = rate * load["threads"] * load["iodepth"]
    if point["tool"] == "perftest":
        usec = slowdown * model(load, "read")
        start = f"{load['bs']} {load['iterations']}"
        if load["test"] == "ib_read_lat":
            heading = "t_avg[usec] 99% percentile[usec] 99.9% percentile[usec]"
            return f"#bytes #iterations {heading}\n{start} {usec:.2f} {1.2 * usec:.2f} {1.5 * usec:.2f}\n"
        heading = "BW average[Gb/sec] MsgRate[Mpps]"
        return f"#bytes #iterations {heading}\n{start} {depth / usec * load['bs'] * 8e-3:.2f} {depth / usec:.6f}\n"
    kind, reads = load["rw"].removeprefix("rand"), load.get("rwmixread", 0) / 100
    shares = {"read": reads, "write": 1 - reads} if kind == "rw" else {kind: 1}
    times = {direction: slowdown * model(load, direction) for direction in shares}
    operations = depth * load["runtime"] * 1e6 / sum(shares[one] * times[one] for one in shares)
    job = _fio_job("client", **{one: _fio_direction(load, times[one], shares[one] * operations) for one in shares})
    if "steady_rule" in load:
        job["steadystate"] = {"attained": int(steady)}
    return _fio_report(job)
