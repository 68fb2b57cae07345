recordings = meson.project_source_root() / 'results' / 'reference' / 'traces'
summarise = executable('summarise', 'summarise.c', dependencies: analyse_dep)
repeat_trace = executable('repeat_trace', 'repeat_trace.c', dependencies: store_dep)

trace_benchmarks = {
  'analysis': [summarise, repeat_trace, recordings / 'cupy_rounds.umtrace'],
  'estimates': [summarise, recordings],
}
if have_cuda
  trace_benchmarks += {
    'cost': custom_target(
      input: 'workload.cu',
      output: 'workload',
      command: build_cuda_program,
      depend_files: example_headers,
    ),
  }
endif

foreach name, arguments : trace_benchmarks
  benchmark(
    'trace-' + name,
    python,
    args: [files(name + '.py'), umscope, arguments],
    depends: helpers,
    env: benchmark_environment,
    timeout: 900,
  )
endforeach
