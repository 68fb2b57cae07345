# NAME is test_NAME.c, with the dependencies it needs.
unit_tests = {}
foreach file : run_command('sh', '-c', 'ls test_*.c 2>/dev/null || true', check: true).stdout().split()
  unit_tests += {fs.stem(file).substring(5): [cli_deps, zlib_dep, get_variable('collect_dep', [])]}
endforeach

foreach name, dependencies : unit_tests
  test(
    name,
    executable(
      'test_' + name,
      'test_' + name + '.c',
      c_args: '-DSOURCE_DIR="' + meson.project_source_root() + '"',
      dependencies: [cmocka_dep, dependencies],
      include_directories: test_includes,
    ),
    env: test_environment,
    suite: 'unit',
  )
endforeach
