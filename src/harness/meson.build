harness_dep = analyse_dep
