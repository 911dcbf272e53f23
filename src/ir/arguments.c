/* arguments.c - the members of a struct that a kernel takes by value are arguments like any other. LLVM loads them
 * through a register outside the kernel's first block, where no analysis would know their origins or their values. */
#include "ir/liveness.h"
#include "ir/passes.h"

enum { MAX_LINKS = 16 };

/* Where a register points, if that is a fixed place in a parameter. */
typedef struct {
    const Variable *parameter;
    uint64_t offset;
} Member;

void build_arguments(Builder *builder, const Inst *load, uint32_t offset) {
    for (unsigned i = 0; i < load->result_count; i++) {
        Inst argument = inst_new(builder->module, OP_ARGUMENT, load->type, 1, 0);
        argument.results[0] = load->results[i];
        argument.index = offset + i * type_bytes(load->type);
        argument.place = load->place;
        VEC_ADD(*builder->insts, argument);
    }
}

static Member member_at(const Module *module, Inst *const *definitions, Reg address) {
    uint64_t offset = 0;
    for (unsigned links = 0; links < MAX_LINKS; links++) {
        const Inst *inst = definitions[address];
        if (!inst || type_bits(inst->type) != 64) break;
        if (inst->op == OP_ADDRESS) return (Member){&module->variables.items[inst->index], offset};
        if (inst->op == OP_ADD && inst->source_count == 2 && !inst->sources[1].reg)
            offset += inst->sources[1].bits;
        else if (inst->op != OP_MOV)
            break;
        address = inst->sources[0].reg;
    }
    return (Member){0};
}

static bool loads_parameter(const Inst *inst) { return inst->op == OP_LD && inst->spaces == SPACE_PARAM; }

/* A load that is outside or misaligned is left for its guard to report. */
static void read_member(Builder *builder, Inst *inst, void *context) {
    const Member *member = loads_parameter(inst) ? (const Member *)context + inst->sources[0].reg : NULL;
    const Variable *parameter = member ? member->parameter : NULL;
    if (parameter && parameter->space == SPACE_PARAM && member->offset < parameter->size &&
        access_bytes(inst) <= parameter->size - member->offset &&
        (parameter->offset + member->offset) % access_bytes(inst) == 0)
        build_arguments(builder, inst, parameter->offset + (uint32_t)member->offset);
    else
        VEC_ADD(*builder->insts, *inst);
}

void read_members(Module *module, Function *function) {
    Inst **definitions = NULL;
    Member *members = NULL; /* by Reg */
    FOR_EACH_INST (inst, function) {
        if (!function->is_kernel || !loads_parameter(inst)) continue;
        if (!members) {
            definitions = sole_definitions(function);
            members = xcalloc(function->registers.count, sizeof *members);
        }
        members[inst->sources[0].reg] = member_at(module, definitions, inst->sources[0].reg);
    }
    if (members) function_rewrite(module, function, read_member, members);
    free((void *)definitions);
    free(members);
}
