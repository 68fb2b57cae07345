#include <string.h>

#include "fuzz.h"
#include "platform/kernel_config.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error = {""};
    char *config = kernel_config_extract((const char *)data, size, &error);
    if (!config) {
        REQUIRE(*error.message);
        return 0;
    }
    if (kernel_config_state(config, "CONFIG_DEVICE_PRIVATE") == CONFIG_STATE_SET)
        REQUIRE(strstr(config, "CONFIG_DEVICE_PRIVATE="));
    /* A snapshot holds the extract, and must read as the original did. */
    char *again = kernel_config_extract(config, strlen(config), &error);
    REQUIRE(again && strcmp(again, config) == 0);
    free(again);
    free(config);
    return 0;
}
