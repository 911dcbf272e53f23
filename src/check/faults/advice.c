/* advice.c - spells a help's functions as the kernel's own language does. Translations keep those names. */
#include "check/faults/wording.h"

#include <string.h>

static const char *const spellings[][KERNEL_LANGUAGE_COUNT] = {
    {"__syncthreads()", [KERNEL_TRITON] = "tl.debug_barrier()", [KERNEL_NUMBA] = "cuda.syncthreads()"},
    {"__syncwarp()", [KERNEL_TRITON] = "tl.debug_barrier()", [KERNEL_NUMBA] = "cuda.syncwarp()"},
    {"__threadfence()", [KERNEL_TRITON] = "tl.debug_barrier()", [KERNEL_NUMBA] = "cuda.threadfence()"},
    {"__threadfence_block()", [KERNEL_NUMBA] = "cuda.threadfence_block()"},
    {"__ballot_sync", [KERNEL_NUMBA] = "cuda.ballot_sync"},
    {"atomicAdd", [KERNEL_TRITON] = "tl.atomic_add", [KERNEL_NUMBA] = "cuda.atomic.add"},
};

void advise(const Wording *w, Finding *finding, const char *help) {
    Text text = {0};
    while (*help) {
        const char *const *row = NULL;
        for (size_t i = 0; i < COUNT_OF(spellings); i++)
            if (spellings[i][language_of(w)] && starts_with(help, spellings[i][KERNEL_CPP])) row = spellings[i];
        if (row)
            text_printf(&text, "%s", row[language_of(w)]);
        else
            text_append(&text, help, 1);
        help += row ? strlen(row[KERNEL_CPP]) : 1;
    }
    finding_help(finding, "%s", text_string(&text));
    text_free(&text);
}
