---
tune_screening: "The `run` in which the factors are screened, and its `tuning`: the factors, the settings and what is left out."
