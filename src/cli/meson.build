cli_deps = [platform_dep, render_dep, harness_dep, trace_dep]
cli_sources = files(
  'command.c',
  'compare.c',
  'doctor.c',
  'learning.c',
  'list.c',
  'main.c',
  'report.c',
  'run.c',
  'run_options.c',
  'trace.c',
  'tune.c',
)
