/* precedent.h - the CPU checker's part in check/prove/precedents.h. */
#ifndef HEDDLE_CHECK_CPU_PRECEDENT_H
#define HEDDLE_CHECK_CPU_PRECEDENT_H

#include "check/cpu/checker.h"

/* Two threads met, and only the values that they stored made it no race. Safe from any worker. */
void note_equal_stores(const Checker *checker);
/* Before checker_finish: sets `is_clean`, `ignores_unwritten` and `has_equal_stores`. */
void checker_judge_as_precedent(const Checker *checker, LaunchResult *result);

#endif
