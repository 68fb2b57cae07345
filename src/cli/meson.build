cli_deps = [platform_dep, render_dep, harness_dep, trace_dep]
cli_sources = files(run_command('sh', '-c', 'ls *.c 2>/dev/null || true', check: true).stdout().split())
