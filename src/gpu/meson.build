# What the test double keeps when it stands in for CUDA.
gpu_portable_sources = files('failure.c', 'words.c')

if have_cuda
  gpu_deps = [collect_dep, cudart_dep]
  gpu_dep = declare_dependency(
    dependencies: gpu_deps,
    link_with: static_library(
      'gpu',
      gpu_portable_sources,
      files('cuda_device.c', 'cuda_hints.c', 'cuda_launch.c', 'cuda_memory.c', 'cuda_stream.c'),
      embed_kernels.process('word_kernels.cu'),
      dependencies: gpu_deps,
    ),
  )
endif
