---
tune_factors: {}
tune_without: []
