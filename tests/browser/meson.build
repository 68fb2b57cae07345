test(
  'report',
  python,
  args: files('run.py'),
  depends: umscope,
  env: test_environment,
  suite: 'browser',
  timeout: 600,
)
