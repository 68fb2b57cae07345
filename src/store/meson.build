store_deps = [model_dep, jansson_dep]
store_sources = files(run_command('sh', '-c', 'ls *.c 2>/dev/null || true', check: true).stdout().split())

store_dep = declare_dependency(
  dependencies: store_deps,
  link_with: static_library('store', store_sources, dependencies: store_deps),
)
