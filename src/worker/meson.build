# With the probes, and either CUDA or the test double, these make umscope-worker.
worker_core_sources = files(
  'catalogue.c',
  'expect.c',
  'machine.c',
  'main.c',
  'measure.c',
  'pass.c',
  'phase.c',
  'summary.c',
)
