# NAME is test_NAME.c.
unit_tests = [
  'base',
  'findings',
  'page_map',
  'parse',
  'platform',
  'recordings',
  'series',
  'size_guard',
  'trace_bytes',
  'trace_estimates',
  'trace_file',
  'tune_ranking',
  'uvm_entries',
]

foreach name : unit_tests
  test(
    name,
    executable(
      'test_' + name,
      'test_' + name + '.c',
      c_args: '-DSOURCE_DIR="' + meson.project_source_root() + '"',
      dependencies: [cmocka_dep, tested_deps],
      include_directories: test_includes,
    ),
    env: test_environment,
    suite: 'unit',
  )
endforeach
