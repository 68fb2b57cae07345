#ifndef UMSCOPE_RENDER_DOCTOR_H
#define UMSCOPE_RENDER_DOCTOR_H

#include "render/page.h"
#include "store/json.h"

/* The answer first, then what to do about it, then the machine. */
void render_doctor(struct page *page, const json_t *verdict);

#endif
