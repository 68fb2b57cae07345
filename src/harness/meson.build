harness_dep = declare_dependency(
  dependencies: store_dep,
  link_with: static_library(
    'harness',
    files('interrupt.c', 'plan.c', 'progress.c', 'runner.c', 'selection.c', 'series.c', 'soak.c', 'worker_link.c'),
    dependencies: store_dep,
  ),
)
