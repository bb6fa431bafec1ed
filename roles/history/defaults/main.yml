---
trend_metrics: [] # noqa: var-naming[no-role-prefix]
