# Finds the CUDA Toolkit. Meson's own CUDA dependency is not used: it fails on layouts without
# lib64, and links the shared runtime when asked for the static one.
#
# Sets have_cuda, and with it: cuda_headers_dep, cudart_dep, cuda_library_dirs, nvcc, nvcc_flags
# and embed_kernels, a generator that turns NAME.cu into `const unsigned long long NAME_image[]`.

cuda_option = get_option('cuda')
cuda_root = get_option('toolkit')
nvcc = find_program(
  cuda_root == '' ? ['nvcc', '/usr/local/cuda/bin/nvcc'] : [cuda_root / 'bin' / 'nvcc'],
  required: cuda_root != '' and cuda_option.auto() ? true : cuda_option,
)
have_cuda = nvcc.found()
cuda_library_dirs = []

if have_cuda
  if cuda_root == ''
    cuda_root = fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))
  endif
  cpu = host_machine.cpu_family()
  cuda_include_flags = []
  foreach part : [
    '.',
    'targets' / cpu + '-linux',
    'targets' / 'sbsa-linux',
    'extras' / 'CUPTI',
  ]
    if cuda_root != '/usr' and fs.is_dir(cuda_root / part / 'include')
      cuda_include_flags += ['-isystem' + cuda_root / part / 'include']
    endif
    foreach name : ['lib64', 'lib', 'lib' / cpu + '-linux-gnu']
      if fs.is_dir(cuda_root / part / name)
        cuda_library_dirs += cuda_root / part / name
      endif
    endforeach
  endforeach
  cuda_headers_dep = declare_dependency(compile_args: cuda_include_flags)

  cudart = cc.find_library('cudart_static', dirs: cuda_library_dirs, required: cuda_option)
  have_cuda = (
    cudart.found()
    and cc.has_header('cupti.h', dependencies: cuda_headers_dep, required: cuda_option)
    and cc.compiles(
      '#include <cuda.h>\n_Static_assert(CUDA_VERSION >= 12000, "");',
      dependencies: cuda_headers_dep,
      name: 'CUDA 12.0 or later',
    )
  )
  assert(have_cuda or not cuda_option.enabled(), 'umscope needs CUDA 12.0 or later')
endif

if have_cuda
  cudart_dep = declare_dependency(
    dependencies: [cuda_headers_dep, cudart, threads_dep, dl_dep, cc.find_library('rt')],
  )
  # Machine code for every major architecture the toolkit knows, and PTX for later ones.
  nvcc_flags = ['-arch=all-major', '-Wno-deprecated-gpu-targets', '-O3', '--threads', '0']
  if get_option('werror')
    nvcc_flags += ['-Werror', 'all-warnings']
  endif
  embed_kernels = generator(
    python,
    arguments: [
      meson.current_source_dir() / 'embed_kernels.py',
      '@INPUT@',
      '@OUTPUT@',
      '@DEPFILE@',
      nvcc.full_path(),
      nvcc_flags,
      '-I' + meson.project_source_root() / 'src',
    ],
    output: '@BASENAME@_image.c',
    depfile: '@BASENAME@_image.d',
  )
endif
