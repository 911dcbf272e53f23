#include "check/instrument/index_tests.h"

#include "check/instrument/optimistic.h"

static void expand(Builder *builder, Inst *inst, void *context) {
    (void)context;
    if (!inst->tests_index) {
        VEC_ADD(*builder->insts, *inst);
        return;
    }
    Operand range = build_inst(builder, (Inst){.op = OP_ADDRESS, .type = TY_U64, .index = inst->index}, 0, NULL);
    Operand address = BUILD(builder, typed(OP_ADD, TY_U64), range, inst->sources[0]);
    BUILD(builder, ((Inst){.op = OP_LD, .type = TY_U8, .spaces = SPACE_PARAM, .tests_index = true}), address);
}

void expand_index_tests(Module *module, Function *function) {
    bool has_tests = false;
    FOR_EACH_INST (inst, function) has_tests |= inst->tests_index;
    if (has_tests) function_rewrite(module, function, expand, NULL);
}

void drop_index_loads(Module *module, Function *function, bool is_optimistic) {
    FOR_EACH (block, function->blocks) {
        size_t kept = 0;
        FOR_EACH (inst, block->insts)
            if (!inst->tests_index || (is_optimistic && tests_own_bounds(module, &module->sites.items[inst->site])))
                block->insts.items[kept++] = *inst;
        block->insts.count = kept;
    }
}
