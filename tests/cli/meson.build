# NAME is test_NAME.py: unittest, driving the built umscope as a user would.
cli_tests = [
  'compare',
  'doctor_cuda',
  'doctor_files',
  'doctor_input',
  'doctor_recorded',
  'packaging',
  'probes',
  'report_files',
  'report_formats',
  'report_table',
  'run',
  'setup',
  'trace_attribution',
  'trace_process',
  'trace_recorded',
  'usage',
  'what_if',
]

foreach name : cli_tests
  test(
    name,
    python,
    args: ['-m', 'unittest', '--verbose', 'test_' + name],
    workdir: meson.current_source_dir(),
    depends: [umscope, helpers, test_helpers],
    env: test_environment,
    suite: 'cli',
    timeout: 600,
  )
endforeach
