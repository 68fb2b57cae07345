#include "platform/finding.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"

__attribute__((format(printf, 2, 0))) static json_t *build(const char *id, const char *format,
                                                           va_list arguments)
{
    char *evidence = must_vformat(format, arguments);
    json_t *finding = json_pack("{s:s, s:o}", "id", id, "evidence", json_text(evidence));
    free(evidence);
    return finding_fix(finding, NULL, NULL, NULL);
}

json_t *finding_new(const char *id, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *finding = build(id, format, arguments);
    va_end(arguments);
    return finding;
}

json_t *finding_add(json_t *list, const char *id, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *finding = build(id, format, arguments);
    va_end(arguments);
    append(list, finding);
    return finding;
}

json_t *finding_fix(json_t *finding, const char *fix, const char *commands, const char *cost)
{
    put(finding, "fix", json_text(fix));
    put(finding, "commands", json_text(commands));
    put(finding, "cost", json_text(cost));
    return finding;
}

bool findings_have(const json_t *list, const char *id)
{
    JSON_FOR_EACH (finding, list)
        if (text_equal(get_text(finding, "id", NULL), id))
            return true;
    return false;
}
