trace_dep = analyse_dep
