analyse_deps = [store_dep]
analyse_sources = files(run_command('sh', '-c', 'ls *.c 2>/dev/null || true', check: true).stdout().split())

analyse_dep = declare_dependency(
  dependencies: analyse_deps,
  link_with: static_library('analyse', analyse_sources, dependencies: analyse_deps),
)
