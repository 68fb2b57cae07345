unit_tests = ['boost_limits', 'boost_patterns', 'boost_properties']

tested_deps += declare_dependency(
  link_with: static_library(
    'simulator',
    'simulator.c',
    boost_policy_sources,
    include_directories: source_includes,
  ),
  dependencies: trace_dep,
)
