#include "store/answer.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/exit_status.h"
#include "base/file.h"
#include "store/document.h"

void answer(json_t *message)
{
    char *line = document_line(message);
    if (!file_write_all(CHILD_CHANNEL, line, strlen(line)) ||
        !file_write_all(CHILD_CHANNEL, "\n", 1))
        _exit(EXIT_CHECK_FAILED);
    free(line);
    json_decref(message);
}

void answer_failure(const char *cause)
{
    answer(json_pack("{s:o}", "failure", json_text(cause)));
    _exit(EXIT_CHECK_FAILED);
}
