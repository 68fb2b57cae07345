render_deps = [analyse_dep, smartcols_dep]
render_sources = files(run_command('sh', '-c', 'ls *.c 2>/dev/null || true', check: true).stdout().split())
subdir('html')

render_dep = declare_dependency(
  dependencies: render_deps,
  link_with: static_library('render', render_sources, dependencies: render_deps),
)
