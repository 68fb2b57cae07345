if not have_cuda
  subdir_done()
endif

fake_cuda = shared_library(
  'cuda',
  'fake_cupti.c',
  'fake_driver.c',
  soversion: 1,
  c_args: '-Wno-unused-parameter',
  include_directories: source_includes,
  dependencies: [cuda_headers_dep, threads_dep, dl_dep],
)
test_helpers += executable(
  'scripted_program',
  'scripted_program.c',
  c_args: ['-g', '-Wno-unused-parameter', '-DHAVE_NVTX=@0@'.format(have_nvtx.to_int())],
  include_directories: source_includes,
  dependencies: [cuda_headers_dep, threads_dep, dl_dep],
  link_with: fake_cuda,
)
test_environment += {
  'UMSCOPE_HAVE_NVTX': have_nvtx.to_string(),
  'UMSCOPE_HAVE_LIBDW': libdw_dep.found().to_string(),
}
