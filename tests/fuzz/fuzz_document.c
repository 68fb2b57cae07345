#include "fuzz.h"
#include "store/result.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = {""};
    json_t *result = document_parse((const char *)data, size, &error);
    if (result && result_check(result, &error)) {
        JSON_FOR_EACH (measured_case, get(result, "cases"))
            free(case_label(measured_case));
    } else {
        REQUIRE(*error.message);
    }
    json_decref(result);
    return 0;
}
