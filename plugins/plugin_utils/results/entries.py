"""The earlier names of results/measurements.py."""

import functools

from .measurements import Measurement, measurements_of, of_each_pair

Entry = Measurement
entries_of = functools.partial(measurements_of, todays_names=False)
grouped = of_each_pair
