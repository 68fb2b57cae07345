/* Places in the program, sent as module and offset; umscope looks up their names afterwards. */
#ifndef UMSCOPE_INJECT_SITES_H
#define UMSCOPE_INJECT_SITES_H

#include <stdint.h>

/* Each sends a site only the first time, and is thread-safe. */

/* The calling thread's stack; in Python, the interpreter's. Returns the site's id. */
uint64_t sites_send_stack(void);
void sites_send_instruction(uint64_t pc);

#endif
