libdw_dep = dependency('libdw', required: get_option('source_lines'), include_type: 'system')

trace_sources = files(
  'call_sites.c',
  'demangle.c',
  'plan.c',
  'program.c',
  'recording.c',
  'rehearsal.c',
  'switchboard.c',
  libdw_dep.found() ? 'symbols_libdw.c' : 'symbols_none.c',
  'tuning.c',
)
trace_deps = [analyse_dep, libdw_dep, dl_dep]

trace_dep = declare_dependency(
  dependencies: trace_deps,
  link_with: static_library('trace', trace_sources, dependencies: trace_deps),
)
