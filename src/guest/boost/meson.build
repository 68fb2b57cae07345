# It needs no CUDA, so that tests/sim can run it anywhere.
boost_policy_sources = files(
  'policy/attention.c',
  'policy/booster.c',
  'policy/fresh.c',
  'policy/gpu_room.c',
  'policy/hidden.c',
  'policy/hot_page.c',
  'policy/prefetch.c',
  'policy/read_ahead.c',
  'policy/regions.c',
  'policy/round_times.c',
  'policy/sharing.c',
  'policy/sharing_trial.c',
  'policy/split.c',
)
boost_engine_sources = boost_policy_sources + helper_thread_sources + files(
  'runtime/boost.c',
  'runtime/driver.c',
  'runtime/engine.c',
  'runtime/jobs.c',
  'runtime/pages.c',
  'runtime/sweeper.c',
  'runtime/uses.c',
)
