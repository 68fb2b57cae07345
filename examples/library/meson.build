if have_cuda
  test(
    'library-example',
    executable('no_faults', 'no_faults.c', dependencies: [libumscope_dep, cudart_dep]),
    is_parallel: false,
    suite: 'gpu',
  )
endif
