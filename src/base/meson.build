# The part that may run inside other people's programs: it never prints or exits.
base_guest_sources = files('clock.c', 'error.c', 'file.c', 'format.c')

base_dep = declare_dependency(
  include_directories: source_includes,
  dependencies: math_dep,
  link_with: static_library(
    'base',
    base_guest_sources,
    files('alloc.c', 'child.c', 'helper.c', 'output.c', 'parse.c', 'stats.c', 'text.c'),
    include_directories: source_includes,
    gnu_symbol_visibility: 'hidden',
  ),
)
