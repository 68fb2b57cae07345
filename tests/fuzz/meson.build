# NAME is fuzz_NAME.c; corpus/NAME holds its seeds and past finds.
# Every build replays the corpus as a test. With -Dfuzzers=true each is a libFuzzer program instead.
fuzz_targets = [
  'arguments',
  'document',
  'kernel_config',
  'machine_files',
  'maps_line',
  'report',
  'trace',
  'uvm_entry',
]

foreach name : fuzz_targets
  fuzzing = get_option('fuzzers')
  program = executable(
    'fuzz_' + name,
    ['fuzz_' + name + '.c'] + (fuzzing ? [] : ['replay.c']),
    dependencies: tested_deps,
    link_args: fuzzing ? ['-fsanitize=fuzzer'] : [],
  )
  if not fuzzing
    test(name, program, args: meson.current_source_dir() / 'corpus' / name, suite: 'fuzz')
  endif
endforeach
