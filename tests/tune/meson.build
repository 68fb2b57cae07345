unit_tests = ['tune_ranking', 'tune_search']
command_tests = ['huge_pages', 'tune_limits', 'what_if']
