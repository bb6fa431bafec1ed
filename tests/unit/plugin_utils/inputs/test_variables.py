import time
from datetime import datetime

import pytest

from plugins.module_utils.base.problem import Problem
from plugins.plugin_utils.inputs.variables import moment

# The clocks are put back an hour in this night.
NOW = datetime.fromisoformat("2026-10-24T22:00+02:00")


@pytest.fixture(autouse=True)
def central_europe():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("given", "hours"),
    [("90m", 1.5), ("1h 30min", 1.5), ("23:00", 1), ("6:30", 9.5), ("2026-10-25T06:30", 9.5), ("2026-10-24 23:00Z", 3)],
)
def test_a_stop_by_time(given, hours):
    assert (moment(given, "testbed_stop_by", NOW) - NOW).total_seconds() == 3600 * hours


@pytest.mark.parametrize("given", [1110, "90", "25:00", "soon", "2026-10-25", "0m", "2026-10-24T21:00", "-1h"])
def test_a_time_that_is_unclear_or_past_is_refused(given):
    with pytest.raises(Problem, match="testbed_stop_by is"):
        moment(given, "testbed_stop_by", NOW)
