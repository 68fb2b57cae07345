store_deps = [model_dep, jansson_dep]
store_sources = files(
  'answer.c',
  'document.c',
  'json.c',
  'maps_line.c',
  'result.c',
  'trace.c',
  'trace_reader.c',
  'trace_writer.c',
)

store_dep = declare_dependency(
  dependencies: store_deps,
  link_with: static_library('store', store_sources, dependencies: store_deps),
)
