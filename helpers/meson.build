# The programs and the library that touch CUDA. umscope itself links none of it, so it starts
# anywhere; it finds these with helper_path().
helpers = []

foreach name : ['worker', 'inspect']
  if have_cuda and is_variable(name + '_sources') and is_variable('gpu_dep')
    helpers += executable(
      'umscope-' + name,
      get_variable(name + '_sources'),
      dependencies: [get_variable(name + '_deps'), gpu_dep, collect_dep],
      install: true,
      install_dir: helper_install_dir,
    )
  endif
endforeach

if have_cuda and is_variable('inject_sources')
  helpers += shared_module(
    'umscope-inject',
    inject_sources,
    dependencies: inject_deps,
    link_args: inject_link_args,
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: helper_install_dir,
  )
endif
