#include "report/unchecked.h"

#include "base/memory.h"
#include "report/display.h"
#include "report/journal.h"

#include <string.h>

void unchecked_note(const char *kernel, const char *message) {
    static VEC(char *) said;
    FOR_EACH (known, said)
        if (strcmp(*known, message) == 0) return;
    VEC_ADD(said, xstrdup(message));
    char *text = display_valid_utf8(message), *name = kernel ? display_valid_utf8(kernel) : NULL;
    journal_add("unchecked", json_pack("{ss ss*}", "message", text, "kernel", name));
    free(text);
    free(name);
}
