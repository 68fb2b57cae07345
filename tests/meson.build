cmocka_dep = dependency('cmocka', required: get_option('tests'), include_type: 'system')
test_includes = include_directories('.')
tested_deps = [cli_deps, collect_dep]

test_environment = {
  'UMSCOPE': umscope.full_path(),
  'UMSCOPE_BUILD_DIR': meson.project_build_root(),
  'UMSCOPE_SOURCE_DIR': meson.project_source_root(),
  'PYTHONDONTWRITEBYTECODE': '1',
}

# What the command-line tests need built, besides the product.
test_helpers = []
subdir('double')
subdir('inject')
if cmocka_dep.found()
  subdir('unit')
endif
subdir('cli')
subdir('browser')
subdir('fuzz')
subdir('library')
subdir('probes')
