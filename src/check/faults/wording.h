/* wording.h - the phrases that findings about kernels share. Strings live as long as the Wording's arena. */
#ifndef HEDDLE_CHECK_FAULTS_WORDING_H
#define HEDDLE_CHECK_FAULTS_WORDING_H

#include "check/conflicts.h"
#include "check/faults/findings.h"
#include "diag/finding.h"
#include "os/i18n.h"

#include <inttypes.h>

typedef struct {
    const Scene *scene;
    const Faults *faults;
    const char *kernel;
    Arena arena;
} Wording;

/* A fault's object, as the user knows it. */
typedef struct {
    const char *name;   /* NULL if it has none */
    const char *quoted; /* "`c`", or words in its place */
    const char *type;   /* "float", or NULL */
    uint64_t element_size, count;
    uint32_t rows[2]; /* see Element */
} Subject;

static inline KernelLanguage language_of(const Wording *w) { return w->scene->kernel->function->language; }

const char *phrase(Wording *w, const char *format, ...) PRINTF_LIKE(2);
const char *bytes_phrase(Wording *w, uint64_t count); /* "1 byte", "24 bytes" */
const char *count_of_elements(Wording *w, uint64_t count);
const Site *site_of(const Wording *w, uint32_t site);
SrcLoc location_of(const Wording *w, uint32_t site);
bool same_line(SrcLoc a, SrcLoc b);
const char *verb_of(const Site *site); /* "reads", "writes" or "updates" */
const ArgumentNote *argument_behind(const Wording *w, uint32_t site);
uint64_t argument_value(const Wording *w, const ArgumentNote *note);
const ArgumentNote *integer_argument_equal_to(const Wording *w, uint64_t value);
Subject subject_of(Wording *w, const Fault *fault);
/* The site's place, moved to where the subject's name stands on that line. */
SrcLoc access_location(const Wording *w, uint32_t site, const Subject *subject);
uint32_t access_width(SrcLoc at); /* for finding_label */
int64_t element_at_offset(const Subject *subject, int64_t offset);
const char *index_phrase(Wording *w, const Subject *subject, int64_t element);              /* "19", or "[2][3]" */
const char *elements_phrase(Wording *w, const Subject *subject, int64_t low, int64_t high); /* "elements 3 to 7" */
const char *thread_phrase(Wording *w, ThreadId thread);                                     /* "thread 5 of block 2" */

void set_first_thread(const Wording *w, Finding *finding, ThreadId thread, uint64_t count);
void note_threads(Wording *w, Finding *finding, const Fault *fault);
void note_object(Wording *w, Finding *finding, const Fault *fault, const Subject *subject);
void note_launch(Wording *w, Finding *finding, const ArgumentNote *argument); /* names its value, if there is one */
void advise(const Wording *w, Finding *finding, const char *help); /* for a help that names CUDA's functions */

/* Each reports one fault with those that share its cause, and marks them in `told`. */
void report_invalid_access(Wording *w, const Fault *fault, bool *told);
void report_bad_pointer(Wording *w, const Fault *fault, bool *told);
void report_race(Wording *w, const Fault *fault, bool *told);
void advise_on_strict_race(Finding *finding, Excuse excuse);
void report_divergent_barrier(Wording *w, const Fault *fault, bool *told);
void report_deadlock_fault(Wording *w, const Fault *fault, bool *told);
void report_mask(Wording *w, const Fault *fault);
/* With 64 lanes. The fault's detail is the ballot that was cut, or 0 if the mask leaves out a caller. */
void report_wave_mask(Wording *w, const Fault *fault);
void report_absent_source(Wording *w, const Fault *use, const Fault *source);
void report_unwritten(Wording *w, const Fault *use, const Fault *load);
void report_nonfinite(Wording *w, const Fault *fault);

/* report_arithmetic.c */
void report_arithmetic(Wording *w, const Fault *fault);

#endif
