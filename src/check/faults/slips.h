/* slips.h - hints for the slips that beginners make most, each given only on evidence. They return whether they were.
 */
#ifndef HEDDLE_CHECK_FAULTS_SLIPS_H
#define HEDDLE_CHECK_FAULTS_SLIPS_H

#include "check/faults/wording.h"

/* For a kernel that never reads that part of blockIdx; see ir/specials.h. */
void hint_at_block_index(Finding *finding, const char *ignored);
/* `if (x >= width && y >= height) return;` or `if (x < width || y < height)` above an overrun, or a race beside one. */
bool hint_at_guard_operator(Wording *w, Finding *finding, const Fault *fault);
/* For a load of unwritten shared memory: threads at the grid's edge returned before they had stored their part. */
bool hint_at_early_return(Wording *w, Finding *finding, const Fault *load, const Subject *subject);

#endif
