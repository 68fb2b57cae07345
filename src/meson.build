config = configuration_data()
config.set_quoted('UMSCOPE_VERSION', meson.project_version())
config.set10('UMSCOPE_HAVE_CUDA', have_cuda)
config.set_quoted('UMSCOPE_CUDA_LIBRARY_DIRS', ':'.join(cuda_library_dirs))
config.set_quoted(
  'UMSCOPE_BINDIR_TO_HELPERS',
  run_command(
    'realpath',
    '--canonicalize-missing',
    '--no-symlinks',
    '--relative-to=' + get_option('prefix') / get_option('bindir'),
    get_option('prefix') / helper_install_dir,
    check: true,
  ).stdout().strip(),
)
configure_file(output: 'config.h', configuration: config)

source_includes = include_directories('.')

# Each directory may include only from those above it.
subdir('base')
subdir('model')
subdir('store')
subdir('collect')
subdir('gpu')
subdir('platform')
subdir('analyse')
subdir('render')
subdir('harness')
subdir('worker')
subdir('trace')
subdir('inject')
subdir('library')
subdir('cli')
