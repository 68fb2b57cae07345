benchmark(
  'doctor',
  python,
  args: [files('sysroot.py'), umscope, meson.project_source_root() / 'tests/fixtures'],
  env: benchmark_environment,
)
