"""The screening of make tune: its design, how often it is right, and what it writes."""

import csv
import re
from itertools import combinations

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from made_up import SETTINGS, make_run
from made_up_hosts import change, hosts
from reading import report

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.plan.planner import plan_for
from plugins.plugin_utils.plan.selection import read_states
from plugins.plugin_utils.plan.tuning import check_of, design, screening
from plugins.plugin_utils.run.lifecycle import open_run
from plugins.plugin_utils.run.stages import reboot_notices
from plugins.plugin_utils.stats.screening import effects

FACTORS = {f"vm.knob{number}": [0, 1] for number in range(10)}
TRIALS = 400


@pytest.mark.parametrize("count", [7, 10, 11, 12, 23, 31])
def test_no_effect_is_confused_with_another_or_with_a_pair(count):
    signs = 2 * np.array(design(count)) - 1
    assert len(signs) <= 2 * (count + 8)
    assert np.linalg.matrix_rank(signs) == count
    if count >= 10:
        assert (signs.T @ signs == len(signs) * np.eye(count)).all()
    assert not any((signs[:, one] * signs[:, other] @ signs).any() for one, other in combinations(range(count), 2))


def test_ten_factors_take_24_settings_in_an_order_that_each_run_keeps():
    first, again, other = (screening(FACTORS, {}, run)["settings"] for run in ("a", "a", "b"))
    assert (len(first), first) == (24, again)
    assert list(first.values()) != list(other.values())


@given(st.floats(0.2, 5), st.floats(1e-3, 1e6), st.integers(0, 9))
def test_an_exact_effect_is_found_in_any_unit(ratio, unit, planted):
    rows = design(10)
    found = effects(rows, [unit * ratio ** row[planted] for row in rows], 10)
    assert [one.percent for one in found] == pytest.approx(
        [100 * (ratio - 1) * (at == planted) for at in range(10)], abs=1e-6
    )


@pytest.mark.parametrize("noise", ["normal", "heavy tails", "drift"])
def test_two_planted_factors_among_ten_are_found_and_hardly_any_other(noise):
    """The effects are +10% and -8%, and a measurement scatters by about 3%. There are two points, as by default."""
    chance, both, false = np.random.default_rng(36), 0, 0
    for _ in range(TRIALS):
        rows, shown = chance.permutation(design(10)), []
        for _ in range(2):
            luck = {
                "normal": lambda: chance.normal(0, 0.03, 24),
                "heavy tails": lambda: 0.02 * chance.standard_t(3, 24),
                "drift": lambda: chance.normal(0, 0.02, 24) + np.cumsum(chance.normal(0, 0.01, 24)),
            }[noise]()
            values = np.exp(luck) * 1.1 ** rows[:, 2] * 0.92 ** rows[:, 7]
            found = effects(rows.tolist(), values.tolist(), 20)
            shown += [at for at, one in enumerate(found) if not one.low <= 0 <= one.high]
        both += {2, 7} <= set(shown)
        false += bool(set(shown) - {2, 7})
    print(f"{noise}: both found in {both / TRIALS:.1%}, a false one in {false / TRIALS:.1%}")
    assert both >= 0.9 * TRIALS
    assert false <= 0.05 * TRIALS


def test_too_few_measurements_give_no_effects():
    assert effects(design(10)[:12], [1.0] * 12, 10) is None


@pytest.fixture
def tuned(tmp_path, suite):
    suite["sweeps"]["size"]["values"] = ["4KiB"]
    (tmp_path / "suite.yml").write_text(yaml.safe_dump(suite))

    def run(name, tuning, gains, **other):
        def twist(use, _repeat):
            setting = tuning["settings"][use["varied"]["setting"]]
            return {"slowdown": np.prod([1 / gain for factor, gain in gains.items() if setting.get(factor)])}

        return make_run(tmp_path / name, [tmp_path / "suite.yml"], noise=0.01, twist=twist, tuning=tuning, **other)

    return run


def test_the_files_name_the_factors_that_matter_and_the_gain_is_the_measured_one(tuned):
    asked = screening(FACTORS, {"ddio": "It takes a reboot."}, "run") | {"margin": 5}
    folder = tuned("run", asked, {"vm.knob2": 1.3, "vm.knob7": 0.8})
    text = report(folder).text
    assert "Its gain has not been measured yet." in text
    assert "ddio is left out. It takes a reboot." in text
    with (folder.path / "tuning.csv").open() as table:
        rows = {row["factor"]: row for row in csv.DictReader(table) if row["metric"] == "lat_avg"}
    verdicts = dict.fromkeys(FACTORS, "negligible") | {"vm.knob2": "better", "vm.knob7": "worse"}
    assert {name: row["verdict"] for name, row in rows.items()} == verdicts
    assert float(rows["vm.knob7"]["low"]) < 25 < float(rows["vm.knob7"]["high"])
    best = yaml.safe_load((folder.path / "tuned.yml").read_text())["testbed_setting"]
    assert best == {"vm.knob2": 1, "vm.knob7": 0}

    # The screening would predict 23% less.
    tuned("run/check", check_of(best), {"vm.knob2": 1 / 0.9}, repeats=4)
    gain = float(report(folder).text.partition("mean latency of reads at 4 KiB is better: ")[2].partition("%")[0])
    assert gain == pytest.approx(-10, abs=2)


@pytest.mark.parametrize(
    ("factors", "message"),
    [
        ("mut=1500,9000", "Did you mean mtu"),
        ("vm.swappiness=1", "1 different values"),
        ("vm.swappiness=1,1", "1 different values"),
        ({"/sys/class/net/ens1/mtu": [1500, 9000]}, "Vary the state mtu"),
        ({"/sys/../etc/passwd": [0, 1]}, "/sys"),
    ],
)
def test_bad_factors_are_refused(factors, message):
    with pytest.raises(Problem, match=message):
        read_states(factors, "tune_factors", 2)


def test_the_reboots_of_every_repeat_are_announced(tmp_path):
    found = change(hosts()["right"], ddio={"source": "bios"})
    tuning = screening({"ddio": ["off", "on"]}, {}, "run") | {"margin": 5}
    settings = SETTINGS | {"suites": ["tune"], "profile": "smoke", "repeats": 8, "tuning": tuning}
    pair = {"name": "left--right", "initiator": "left", "target": "right"}
    folder = open_run(tmp_path / "run", settings, plan_for(settings), [pair], hosts() | {"right": found})
    (notice,) = reboot_notices(folder)
    assert 8 <= int(re.search(r"(\d+) reboots", notice)[1]) <= 10
