# NAME is test_NAME.py: unittest, driving the built umscope as a user would.
cli_tests = []
foreach file : run_command('sh', '-c', 'ls test_*.py 2>/dev/null || true', check: true).stdout().split()
  cli_tests += fs.stem(file).substring(5)
endforeach

foreach name : cli_tests
  test(
    name,
    python,
    args: ['-m', 'unittest', '--verbose', 'test_' + name],
    workdir: meson.current_source_dir(),
    depends: [umscope, helpers, get_variable('test_helpers', [])],
    env: test_environment,
    suite: 'cli',
    timeout: 600,
  )
endforeach
