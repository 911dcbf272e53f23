/* architecture.h - which GPU a build for the CPU is for, and the code that it leaves out because -arch also asks for a
 * later one than the CPU can present. */
#ifndef HEDDLE_BUILD_ARCHITECTURE_H
#define HEDDLE_BUILD_ARCHITECTURE_H

#include "build/build.h"

typedef struct {
    long number;      /* 90 for sm_90a */
    bool is_specific; /* by that `a` */
} Architecture;

enum { DEFAULT_ARCHITECTURE = 80 };

/* The latest that the flags name and the CPU can present, or else the default. */
Architecture cpu_architecture(const Request *request);
static inline const char *architecture_suffix(Architecture architecture) { return architecture.is_specific ? "a" : ""; }
/* The latest that the flags name, if it is later than that; else all zeroes. */
Architecture later_architecture(const Request *request);
/* `command` starts the device's pass over the source. Returns the first FILE:LINE of the user's that the preprocessor
 * makes something else of for that architecture, or NULL. The caller frees it. */
char *first_line_left_out(Build *build, const Words *command, const Input *input, Architecture wanted);

#endif
