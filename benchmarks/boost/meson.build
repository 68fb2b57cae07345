# nvcc links the library into its program, and knows no sanitizer's runtime.
if not have_cuda or get_option('b_sanitize') != 'none'
  subdir_done()
endif

patterns = custom_target(
  input: 'patterns.cu',
  output: 'patterns',
  command: [build_cuda_program, '-I' + meson.project_source_root() / 'include', libumscope_static],
  depend_files: example_headers,
)
arguments = [files('speed.py'), umscope]
foreach name : [
  'tuned',
  'sparse',
  'launches',
  'rewrite',
  'late-writer',
  'bursts',
  'temporaries',
  'small-temporaries',
  'read-back',
]
  arguments += ['--apart', name, '@0@ @1@'.format(patterns.full_path(), name)]
endforeach
arguments += ['--beside', 'read-back', 'umscope_to_host', patterns.full_path() + ' to-host']
benchmark(
  'boost',
  python,
  args: arguments,
  depends: [helpers, patterns],
  env: benchmark_environment,
  timeout: 900,
)
