platform_dep = store_dep
