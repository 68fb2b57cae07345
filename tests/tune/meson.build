unit_tests = ['tune_ranking']
command_tests = ['huge_pages', 'tune_limits', 'what_if']
