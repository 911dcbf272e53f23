#include "check/instrument/instrument.h"

#include "check/instrument/index_tests.h"
#include "check/instrument/optimistic.h"
#include "check/instrument/probes.h"
#include "check/instrument/products.h"
#include "check/instrument/unset.h"
#include "ir/optimise.h"
#include "ir/passes.h"
#include "ir/waves.h"
#include "options/groups.h"
#include "ptx/parse.h"

#define PASS(name, ...) (name(__VA_ARGS__), after_pass(module, function, #name))

static bool admit(Module *module, Function *function, const PassOptions *o, Text *error) {
    if (!function->problem) after_pass(module, function, "parse");
    if (o->consumer != FOR_CPU) return true;
    if (!expand_opaque(module, function, error) || !verify_function(module, function, error)) return false;
    after_pass(module, function, "expand_opaque");
    PASS(read_members, module, function);
    return true;
}

static bool run_on_function(Module *module, Function *function, const PassOptions *o, bool is_alone, Text *error) {
    if (function->is_kernel) PASS(skip_repeated_loads, module, function);
    if (module->checks_names) PASS(expand_index_tests, module, function);
    PASS(expand_dispatch, module, function);
    PASS(simplify, module, function, o->block);
    PASS(order_blocks, function);
    PASS(separate_loop_results, module, function);
    PASS(infer_spaces, module, function); /* this numbers the origins, so all before it is the same for everyone */
    if (function->is_kernel) PASS(mark_waiting_loops, module, function);
    if (o->consumer == FOR_PROVER) return true;

    bool for_cpu = o->consumer == FOR_CPU;
    if (for_cpu && is_alone && !o->is_plain) PASS(mark_unobserved, module, function);
    if (for_cpu && !prepare_waves(module, function, error)) return false;
    if (for_cpu) after_pass(module, function, "prepare_waves");
    if (o->is_interruptible) PASS(make_loops_interruptible, module, function);
    if (for_cpu) PASS(number_pauses, module, function);
    if (o->checks || !for_cpu) PASS(instrument, module, function, o);
    if (o->is_optimistic) PASS(unmask_accesses, module, function);
    if (module->checks_names) PASS(drop_index_loads, module, function, o->is_optimistic);
    if (for_cpu && o->checks & CHECK_RACE) PASS(follow_products, module, function);
    if (for_cpu) PASS(lower_async, module, function);
    if (o->has_probes) PASS(insert_probes, module, function, o->probes_lines);
    if (o->optimises) PASS(optimise, module, function, o->block);
    if (o->shortens) PASS(shorten, module, function);
    if (for_cpu) PASS(follow_unset, module, function, o);
    return true;
}

bool run_passes(Module *module, Function *kernel, const PassOptions *options, Text *error) {
    Functions functions = module_reachable(module, kernel);
    bool succeeded = true;
    FOR_EACH (each, functions) succeeded = succeeded && admit(module, *each, options, error);
    FOR_EACH (each, functions)
        if (succeeded && (*each)->is_defined)
            succeeded = run_on_function(module, *each, options, functions.count == 1, error);
    VEC_FREE(functions);
    return succeeded;
}
