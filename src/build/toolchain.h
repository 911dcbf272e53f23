/* toolchain.h - which device a program is built for, and the compilers that build it. */
#ifndef HEDDLE_BUILD_TOOLCHAIN_H
#define HEDDLE_BUILD_TOOLCHAIN_H

#include "base/words.h"
#include "options/options.h"

typedef struct {
    DeviceChoice device; /* never DEVICE_AUTO */
    char *compiler;      /* clang++ for the CPU, nvcc for a GPU */
    char *linker;        /* a C++ compiler */
    char *ptxgen;        /* CPU only */
    char *architecture;  /* GPU only: "sm_90" */
} Toolchain;

/* With `architecture`, a program can be built for a GPU on a machine that has none. false: `why_not` is one sentence
 * that says what to do. Free the toolchain either way. */
bool toolchain_choose(Toolchain *tools, DeviceChoice wanted, const char *architecture, Text *why_not);
void toolchain_free(Toolchain *tools);

/* The flags that make clang use the system's linker, and its C and C++ libraries. */
void add_system_flags(Words *command);

/* The caller frees these. NULL if there is none. */
char *find_clang(void);
char *find_nvcc(void); /* NVIDIA's, never heddle's stand-in */
char *toolkit_of_nvcc(const char *nvcc);
/* What `program --version` prints, from the line that holds `marker`; "" if it prints none. */
char *version_line(const char *program, const char *marker);

#endif
