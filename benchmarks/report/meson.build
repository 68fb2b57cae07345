benchmark(
  'report-large',
  python,
  args: [
    files('large.py'),
    umscope,
    executable('busy_trace', 'busy_trace.c', dependencies: [trace_dep, out_of_memory_dep]),
  ],
  depends: helpers,
  env: benchmark_environment,
  timeout: 600,
)
benchmark(
  'report-scale',
  python,
  args: [
    files('scale.py'),
    umscope,
    executable('pooled_trace', 'pooled_trace.c', dependencies: [trace_dep, out_of_memory_dep]),
    # It has the samples of one process. So many cases with those of several would be past the limit.
    meson.project_source_root() / 'results' / 'reference' / 'full.json',
  ],
  depends: helpers,
  env: benchmark_environment,
  timeout: 600,
)
