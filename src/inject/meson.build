if have_cuda
  inject_sources = files(
    '../store/maps_line.c',
    '../store/trace.c',
    'allocations.c',
    'attachments.c',
    'call_arguments.c',
    'channel.c',
    'hooks.c',
    'inject.c',
    'kernels.c',
    'mappings.c',
    'python_stack.c',
    'sites.c',
    'watch.c',
    'what_if.c',
  )
  have_nvtx = cc.has_header('nvtx3/nvToolsExt.h', dependencies: cuda_headers_dep)
  if have_nvtx
    inject_sources += files('nvtx.c')
  endif
  inject_deps = [collect_dep]
  # Its threads and handlers outlive a dlclose, which NVTX does when the library declines.
  inject_link_args = ['-Wl,-z,nodelete']
endif
