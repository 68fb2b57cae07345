#ifndef UMSCOPE_TESTS_DOUBLE_CPU_KERNELS_H
#define UMSCOPE_TESTS_DOUBLE_CPU_KERNELS_H

typedef void kernel_entry(const void *arguments);

kernel_entry *kernel_named(const char *name);

#endif
