# What scripts/explore needs built.
alias_target('product', umscope, helpers)

# The manual and the completions are made from --help, which a cross build cannot run.
if meson.can_run_host_binaries()
  foreach generated : [
    ['manual.py', 'man1', get_option('mandir')],
    ['bash_completion.py', 'umscope', get_option('datadir') / 'bash-completion/completions'],
    ['zsh_completion.py', '_umscope', get_option('datadir') / 'zsh/site-functions'],
  ]
    custom_target(
      fs.stem(generated[0]),
      input: generated[0],
      output: generated[1],
      depend_files: 'help_text.py',
      command: [python, '-B', '@INPUT@', umscope, '@OUTPUT@'],
      install: true,
      install_dir: generated[2],
    )
  endforeach
endif

install_data(meson.project_source_root() / 'LICENSE', install_dir: get_option('datadir') / 'doc/umscope')
install_subdir(meson.project_source_root() / 'docs', install_dir: get_option('datadir') / 'doc/umscope')
install_subdir(meson.project_source_root() / 'schemas', install_dir: get_option('datadir') / 'doc/umscope')
