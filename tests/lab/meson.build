# It needs the kernel that scripts/hmm-lab boots, so it is no test of Meson's.
if cmocka_dep.found()
  executable(
    'test_lab',
    'no_gpu.c',
    'test_lab.c',
    helper_node_sources,
    host_buffer_sources,
    dependencies: [cmocka_dep, host_dep, out_of_memory_dep, numa_dep],
    include_directories: test_includes,
  )
endif
