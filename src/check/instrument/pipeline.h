/* pipeline.h - the one list of passes, which takes a kernel from the parser to either back end or to the prover. */
#ifndef HEDDLE_CHECK_INSTRUMENT_PIPELINE_H
#define HEDDLE_CHECK_INSTRUMENT_PIPELINE_H

#include "ir/ir.h"

typedef struct {
    enum { FOR_CPU, FOR_GPU, FOR_PROVER } consumer;
    Dim3 block;
    unsigned checks;  /* CHECK_* bits */
    unsigned follows; /* FOLLOW_* bits, for code that is no trace */
    OriginSet proved; /* an access whose pointer can come only from these gets a site and no guard */
    ProvedProperties partly;
    bool tracks_taint, is_optimistic, is_interruptible, is_plain, has_probes, probes_lines, optimises, shortens;
} PassOptions;

/* Changes the kernel and all that it may call. false, and only for the CPU: `error` names what heddle lacks. */
bool run_passes(Module *module, Function *kernel, const PassOptions *options, Text *error);

#endif
