benchmark(
  'report-large',
  python,
  args: [
    files('large.py'),
    umscope,
    executable('busy_trace', 'busy_trace.c', dependencies: analyse_dep),
  ],
  depends: helpers,
  env: benchmark_environment,
  timeout: 600,
)
