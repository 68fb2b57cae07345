# Shared by boost and the library. It needs no CUDA.
helper_node_sources = files('nodes.c')
helper_thread_sources = helper_node_sources + files('helpers.c', 'touch.c')
