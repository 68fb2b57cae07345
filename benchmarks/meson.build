benchmark_environment = {
  'PYTHONPATH': meson.current_source_dir(),
  'PYTHONDONTWRITEBYTECODE': '1',
}

if have_cuda
  # NAME.py, with the program of its own that it runs, if any.
  foreach name, program : {
    'exactness': '',
    'link': '',
    'observer': 'observed_reads',
    'stress': 'stress_collector',
  }
    arguments = [files(name + '.py'), umscope]
    if program != ''
      arguments += executable(program, program + '.c', 'start.c', dependencies: [gpu_dep, store_dep])
    endif
    benchmark(
      name,
      python,
      args: arguments,
      depends: helpers,
      env: benchmark_environment,
      timeout: 900,
    )
  endforeach
endif

subdir('trace')
subdir('doctor')
subdir('report')
