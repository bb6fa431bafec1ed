"""The names of a procedure's phases, and of DIRTH's three loads."""

FILL, PRECONDITION, GRID, LOADS, ROUNDS, FINAL = "fill", "precondition", "grid", "loads", "rounds", "final"
MIN, MID, MAX = "min", "mid", "max"
