/* One thing the doctor found: {"id", "evidence", "fix", "commands", "cost"}. */
#ifndef UMSCOPE_PLATFORM_FINDING_H
#define UMSCOPE_PLATFORM_FINDING_H

#include "store/json.h"

/* With no fix yet. The format gives the evidence. */
json_t *finding_new(const char *id, const char *format, ...) PRINTF_LIKE(2);
/* The same, appended to `list`, which owns it. */
json_t *finding_add(json_t *list, const char *id, const char *format, ...) PRINTF_LIKE(3);

/*
 * Returns the finding. `commands` and `cost` may be NULL. People paste the commands into shells, so
 * no text from the machine goes into them.
 */
json_t *finding_fix(json_t *finding, const char *fix, const char *commands, const char *cost);

bool findings_have(const json_t *list, const char *id);

#endif
