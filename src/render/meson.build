render_deps = [analyse_dep, smartcols_dep]
render_sources = files(
  'case_details.c',
  'case_list.c',
  'case_table.c',
  'compare_text.c',
  'csv.c',
  'doctor.c',
  'html.c',
  'page.c',
  'perfetto.c',
  'report_text.c',
  'result_text.c',
  'soak_text.c',
  'sweep_table.c',
  'table.c',
  'trace_text.c',
  'tune_text.c',
)
subdir('html')

render_dep = declare_dependency(
  dependencies: render_deps,
  link_with: static_library('render', render_sources, dependencies: render_deps),
)
