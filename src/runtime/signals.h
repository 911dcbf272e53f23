/* signals.h - the runtime's signal handlers. Whatever is not heddle's goes on to the program's own. */
#ifndef HEDDLE_RUNTIME_SIGNALS_H
#define HEDDLE_RUNTIME_SIGNALS_H

#include <stdbool.h>

/* Faults of kernels, and of the host on device memory or on watched pages. */
void signals_catch_faults(void);
/* Ctrl-C and the time limit: says where the program stands, then lets the signal end it. */
void signals_catch_stops(void);

#endif
