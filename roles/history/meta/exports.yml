---
history_trend.path: "The page that `tasks_from: trend` has written."
