#include "harness/selection.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

bool glob_selects(const char *glob, const char *name)
{
    size_t length = strnlen(glob, GLOB_LENGTH_LIMIT + 1);
    if (length == 0 || length > GLOB_LENGTH_LIMIT)
        return false;
    char *trimmed = must_format("%.*s", (int)length - (glob[length - 1] == '/'), glob);
    bool matches = fnmatch(trimmed, name, FNM_LEADING_DIR) == 0;
    free(trimmed);
    return matches;
}

static bool holds(const json_t *names, const char *name)
{
    JSON_FOR_EACH (member, names)
        if (text_equal(json_string_value(member), name))
            return true;
    return false;
}

static bool is_selected(const json_t *entry, const char *glob, const char *suite)
{
    return (!glob || glob_selects(glob, get_text(entry, "name", ""))) &&
           (!suite || holds(get(entry, "suites"), suite));
}

static bool selects_any(const json_t *catalogue, const char *glob, const char *suite)
{
    JSON_FOR_EACH (entry, catalogue)
        if (is_selected(entry, glob, suite))
            return true;
    return false;
}

static bool refuse_suite(const json_t *catalogue, const char *suite, struct error *error)
{
    json_t *known = json_array();
    char *list = must_strdup("");
    JSON_FOR_EACH (entry, catalogue) {
        JSON_FOR_EACH (name, get(entry, "suites")) {
            if (holds(known, json_string_value(name)))
                continue;
            append(known, json_incref(name));
            must_append(&list, "%s%s", *list ? ", " : "", json_string_value(name));
        }
    }
    error_format(error, "no suite '%.60s'; there are %s", suite, list);
    free(list);
    json_decref(known);
    return false;
}

static bool check_choice(const json_t *catalogue, char *const *globs, const char *suite,
                         struct error *error)
{
    if (!selects_any(catalogue, NULL, suite))
        return refuse_suite(catalogue, suite, error);
    for (; *globs; globs++) {
        if (strlen(*globs) > GLOB_LENGTH_LIMIT)
            return error_set(error, "a glob is longer than the limit of %d characters",
                             GLOB_LENGTH_LIMIT);
        if (!selects_any(catalogue, *globs, NULL))
            return error_set(error, "no case matches '%s'; see 'umscope list'", *globs);
        if (!selects_any(catalogue, *globs, suite))
            return error_set(error, "no case in suite %s matches '%s'", suite, *globs);
    }
    return true;
}

json_t *select_cases(const json_t *catalogue, char *const *globs, const char *suite,
                     struct error *error)
{
    if (!check_choice(catalogue, globs, suite, error))
        return NULL;
    json_t *selected = json_array();
    JSON_FOR_EACH (entry, catalogue) {
        bool wanted = is_selected(entry, globs[0], suite);
        for (char *const *glob = globs; *glob && !wanted; glob++)
            wanted = is_selected(entry, *glob, suite);
        if (wanted)
            append(selected, json_incref(entry));
    }
    return selected;
}
