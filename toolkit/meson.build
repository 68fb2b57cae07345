# Finds the CUDA Toolkit. Meson's own CUDA dependency is not used: it fails on layouts without
# lib64, and links the shared runtime when asked for the static one.
#
# Sets have_cuda, and with it: cuda_root, cuda_headers_dep, cudart_dep, cuda_library_dirs, nvcc,
# nvcc_flags and embed_kernels, a generator that turns NAME.cu into
# `const unsigned long long NAME_image[]`.

toolkit_option = get_option('toolkit')
cuda_option = get_option('cuda')
cuda_required = cuda_option.enabled() or (cuda_option.auto() and toolkit_option != '')
nvcc = find_program(
  toolkit_option == '' ? ['nvcc', '/usr/local/cuda/bin/nvcc'] : [toolkit_option / 'bin' / 'nvcc'],
  required: cuda_required ? true : cuda_option,
)
cuda_library_dirs = []
cuda_fault = ''

if nvcc.found()
  located = run_command(python, files('locate.py'), nvcc.full_path(), check: false)
  if located.returncode() != 0
    cuda_fault = located.stdout().strip()
  endif
endif

if nvcc.found() and cuda_fault == ''
  cuda_root = located.stdout().split('\n')[0]
  nvcc = find_program(located.stdout().split('\n')[1])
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

  cudart = cc.find_library('cudart_static', dirs: cuda_library_dirs, required: false)
  if not cudart.found()
    cuda_fault = cuda_root + ' has no libcudart_static.a'
  elif not cc.has_header('cupti.h', dependencies: cuda_headers_dep)
    cuda_fault = cuda_root + ' has no cupti.h'
  elif not cc.compiles(
    '#include <cuda.h>\n_Static_assert(CUDA_VERSION >= 12000, "");',
    dependencies: cuda_headers_dep,
    name: 'CUDA 12.0 or later',
  )
    cuda_fault = cuda_root + ' is older than CUDA 12.0'
  endif
endif

have_cuda = nvcc.found() and cuda_fault == ''
if cuda_fault != ''
  # scripts/common.bash repeats this line from the log.
  cuda_fault = 'cannot use @0@: @1@'.format(nvcc.full_path(), cuda_fault)
  if cuda_required
    error(cuda_fault)
  endif
  warning(cuda_fault)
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
