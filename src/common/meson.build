# What may run inside other people's programs.
common_sources = files(
  'base/clock.c',
  'base/debug.c',
  'base/error.c',
  'base/file.c',
  'base/format.c',
  'base/limits.c',
  'base/parse.c',
)
# For umscope's own processes. Each program that links it defines out_of_memory().
host_sources = files(
  'host/alloc.c',
  'host/arena.c',
  'host/child.c',
  'host/document.c',
  'host/helper.c',
  'host/huge_pages.c',
  'host/id_table.c',
  'host/input.c',
  'host/json.c',
  'host/output.c',
  'host/processes.c',
  'host/protect.c',
  'host/rank.c',
  'host/ranking.c',
  'host/secrets.c',
  'host/codec.c',
  'host/codec_scalars.c',
  'host/stats.c',
  'host/tally.c',
  'host/text.c',
)

# Each adds to one of the two lists.
subdir('model')
subdir('page_map')
subdir('record')
subdir('probe')
subdir('residency')

common_dep = declare_dependency(
  include_directories: source_includes,
  dependencies: math_dep,
  link_with: static_library(
    'common',
    common_sources,
    include_directories: source_includes,
    gnu_symbol_visibility: 'hidden',
  ),
)

host_deps = [common_dep, jansson_dep, zlib_dep]
host_dep = declare_dependency(
  dependencies: host_deps,
  link_with: static_library('host', host_sources, dependencies: host_deps),
)
