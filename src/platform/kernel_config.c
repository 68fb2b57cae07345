#include "platform/kernel_config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/alloc.h"
#include "base/format.h"
#include "base/text.h"
#include "platform/lines.h"

static const char *const kept_options[] = {
    "CONFIG_64BIT",
    "CONFIG_ARM64",
    "CONFIG_ARM64_16K_PAGES",
    "CONFIG_ARM64_4K_PAGES",
    "CONFIG_ARM64_64K_PAGES",
    "CONFIG_ARM_SMMU_V3_SVA",
    "CONFIG_DEVICE_PRIVATE",
    "CONFIG_HMM_MIRROR",
    "CONFIG_HUGETLBFS",
    "CONFIG_MEMORY_HOTPLUG",
    "CONFIG_MEMORY_HOTREMOVE",
    "CONFIG_MMU_NOTIFIER",
    "CONFIG_PPC64",
    "CONFIG_PROC_FS",
    "CONFIG_RANDOMIZE_BASE",
    "CONFIG_X86_64",
    "CONFIG_ZONE_DEVICE",
};

static bool keep_option(char *line)
{
    bool comment = text_starts_with(line, "# ");
    const char *name = line + (comment ? 2 : 0), *rest = name + strcspn(name, "= ");
    if (comment ? !text_equal(rest, " is not set") : *rest != '=' || strlen(rest) != 2)
        return false;
    size_t length = (size_t)(rest - name);
    for (size_t i = 0; i < LENGTH_OF(kept_options); i++)
        if (strlen(kept_options[i]) == length && strncmp(kept_options[i], name, length) == 0)
            return true;
    return false;
}

static char *unpack(const char *bytes, size_t *size, struct error *error)
{
    enum {
        GZIP_ONLY = 16 + MAX_WBITS
    };
    z_stream stream = {.next_in = (const Bytef *)bytes, .avail_in = (uInt)*size};
    if (inflateInit2(&stream, GZIP_ONLY) != Z_OK)
        out_of_memory();
    char *text = NULL;
    size_t capacity = 0;
    int status = Z_OK;
    while (status == Z_OK && stream.total_out <= KERNEL_CONFIG_LIMIT) {
        text = must_reserve(text, &capacity, stream.total_out + 64 * KIB, 1);
        stream.next_out = (Bytef *)text + stream.total_out;
        stream.avail_out = (uInt)(capacity - stream.total_out - 1);
        status = inflate(&stream, Z_NO_FLUSH);
    }
    *size = stream.total_out;
    inflateEnd(&stream);
    if (*size > KERNEL_CONFIG_LIMIT)
        error_format(error, "larger than the limit of %s when unpacked",
                     format_bytes(KERNEL_CONFIG_LIMIT).text);
    else if (status != Z_STREAM_END)
        error_format(error, "the gzip data is %s", status == Z_BUF_ERROR ? "truncated" : "damaged");
    else
        return text;
    free(text);
    return NULL;
}

char *kernel_config_extract(const char *bytes, size_t size, struct error *error)
{
    bool packed = size >= 2 && memcmp(bytes, "\x1f\x8b", 2) == 0;
    char *text =
        packed ? unpack(bytes, &size, error) : memcpy(must_calloc(size + 1, 1), bytes, size);
    if (!text)
        return NULL;
    text[size] = '\0';
    bool is_text = strlen(text) == size;
    lines_clean(text, keep_option);
    if (is_text && *text)
        return text;
    error_format(error, "not a kernel configuration in UTF-8: %s",
                 is_text ? "it has no line about CONFIG_64BIT or the memory options"
                         : "it holds NUL bytes");
    free(text);
    return NULL;
}

static enum config_state stated(const char *config, const char *option)
{
    struct field value = lines_field(config, option, '=');
    if (*value.text)
        return text_equal(value.text, "n") ? CONFIG_STATE_UNSET : CONFIG_STATE_SET;
    char comment[80];
    snprintf(comment, sizeof comment, "# %s is not set", option);
    return config && strstr(config, comment) ? CONFIG_STATE_UNSET : CONFIG_STATE_UNKNOWN;
}

/* Options from before and from after the memory and IOMMU sections. */
static bool is_whole(const char *config)
{
    return stated(config, "CONFIG_64BIT") &&
           (stated(config, "CONFIG_PROC_FS") || stated(config, "CONFIG_HUGETLBFS"));
}

enum config_state kernel_config_state(const char *config, const char *option)
{
    /* Kconfig leaves out an option that nothing selects or whose needs are unmet; so does grep. */
    enum config_state state = stated(config, option);
    return state == CONFIG_STATE_UNKNOWN && is_whole(config) ? CONFIG_STATE_UNSET : state;
}
