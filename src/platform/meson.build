platform_deps = [store_dep, zlib_dep]
platform_dep = declare_dependency(
  dependencies: platform_deps,
  link_with: static_library(
    'platform',
    files(
      # Gathering
      'evidence.c',
      'inspection.c',
      'kernel_config.c',
      'lines.c',
      'redact.c',
      'snapshot.c',
      'sysroot.c',
      # Judging
      'conditions.c',
      'environment.c',
      'finding.c',
      'gpus.c',
      'hmm.c',
      'machine.c',
      'module_options.c',
      'remedy.c',
      'startup.c',
      'verdict.c',
      # The interface
      'gate.c',
      'platform.c',
    ),
    dependencies: platform_deps,
  ),
)

inspect_sources = files('inspect/main.c', 'inspect/nvml.c')
inspect_deps = [store_dep, dl_dep]
