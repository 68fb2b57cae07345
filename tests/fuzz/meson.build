# NAME is fuzz_NAME.c, with the dependencies it needs; corpus/NAME holds its seeds and past finds.
# Every build replays the corpus as a test. With -Dfuzzers=true each is a libFuzzer program instead.
fuzz_targets = {}
foreach file : run_command('sh', '-c', 'ls fuzz_*.c 2>/dev/null || true', check: true).stdout().split()
  fuzz_targets += {fs.stem(file).substring(5): [cli_deps, zlib_dep, get_variable('collect_dep', [])]}
endforeach

foreach name, dependencies : fuzz_targets
  fuzzing = get_option('fuzzers')
  program = executable(
    'fuzz_' + name,
    ['fuzz_' + name + '.c'] + (fuzzing ? [] : ['replay.c']),
    dependencies: dependencies,
    link_args: fuzzing ? ['-fsanitize=fuzzer'] : [],
  )
  if not fuzzing
    test(name, program, args: meson.current_source_dir() / 'corpus' / name, suite: 'fuzz')
  endif
endforeach
