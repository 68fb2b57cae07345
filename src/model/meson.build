model_sources = files('budget.c', 'counts.c', 'level.c', 'memory_mode.c', 'reading.c')

model_dep = declare_dependency(
  dependencies: base_dep,
  link_with: static_library('model', model_sources, dependencies: base_dep, gnu_symbol_visibility: 'hidden'),
)
