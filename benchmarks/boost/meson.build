if not have_cuda
  subdir_done()
endif

patterns = custom_target(
  input: 'patterns.cu',
  output: 'patterns',
  command: build_cuda_program,
  depend_files: example_headers,
)
arguments = [files('speed.py'), umscope]
foreach name : ['tuned', 'sparse', 'launches', 'rewrite']
  arguments += ['--apart', name, '@0@ @1@'.format(patterns.full_path(), name)]
endforeach
benchmark(
  'boost',
  python,
  args: arguments,
  depends: [helpers, patterns],
  env: benchmark_environment,
  timeout: 900,
)
