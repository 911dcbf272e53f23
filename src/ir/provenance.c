#include "ir/provenance.h"

#include "ir/passes.h"
#include "ir/units.h"

enum { ANY_ORIGIN = 1, ORIGIN_BITS = 64 };

typedef struct {
    Module *module;
    const Function *function;
    Provenance *table;
    unsigned escaped; /* the spaces that a pointer loaded from memory may be in */
    bool changed;
} Tracer;

static bool may_be_pointer_argument(const Function *kernel, uint32_t offset) {
    FOR_EACH (note, kernel->notes)
        if (note->offset == offset) return note->is_pointer;
    return true;
}

PointerFlow pointer_flow(const Function *function, const Inst *inst) {
    if (!inst->result_count) return FLOW_NONE;
    if (inst->op == OP_CALL)
        return type_bits(function->registers.items[inst->results[0]]) == 64 ? FLOW_STARTS : FLOW_NONE;
    if (unit_operation(inst->op, inst->index) == UNIT_MAP_ADDRESS) return FLOW_STARTS;
    if (inst->op == OP_SERVICE) return inst->index == SERVICE_MALLOC ? FLOW_STARTS : FLOW_NONE;
    unsigned bits = type_bits(inst_result_type(inst, 0));
    if (bits < 32 || type_is(inst->type, T_FLOAT) || (bits == 32 && !inst_is(inst, PURE))) return FLOW_NONE;
    switch (inst->op) {
    case OP_CVT: return type_is(inst->source_type, T_INT) && type_bits(inst->source_type) >= 32 ? FLOW_COPY : FLOW_NONE;
    case OP_ARGUMENT: return bits == 64 && may_be_pointer_argument(function, inst->index) ? FLOW_STARTS : FLOW_NONE;
    case OP_ADDRESS:
    case OP_LOCAL:
    case OP_LD:
    case OP_ATOM: return FLOW_STARTS;
    case OP_MOV:
    case OP_CVTA: return FLOW_COPY;
    case OP_AND: return !inst->sources[1].reg && sign_extend(inst->sources[1].bits, bits) < 0 ? FLOW_COPY : FLOW_NONE;
    case OP_OR: return !inst->sources[1].reg && inst->sources[1].bits <= UINT16_MAX ? FLOW_COPY : FLOW_NONE;
    case OP_SELP: return FLOW_CHOICE;
    case OP_ADD: return FLOW_SUM;
    case OP_SUB: return FLOW_DIFFERENCE;
    default: return FLOW_NONE;
    }
}

Provenance provenance_of(const Provenance *table, Operand operand) {
    return operand.reg ? table[operand.reg] : (Provenance){.points = POINTS_NOWHERE};
}

static Provenance anywhere(unsigned spaces) {
    return (Provenance){.points = POINTS_ANYWHERE, .origins = ANY_ORIGIN, .spaces = spaces};
}

OriginSet origins_of(Provenance pointer) {
    if (pointer.points == POINTS_INTO) return origin_bit(pointer.origin);
    return (OriginSet)pointer.origins | (!pointer.origins || pointer.origins > ALL_ORIGINS);
}

uint32_t origin_find(const Module *module, OriginKind kind, uint32_t index) {
    for (uint32_t id = 1; id < module->origins.count; id++)
        if (module->origins.items[id].kind == kind && module->origins.items[id].index == index) return id;
    return 0;
}

bool access_is_compilers_own(const Module *module, const Inst *access, Provenance address) {
    if (access->spaces == SPACE_PARAM) return !address.origin;
    return access->spaces == SPACE_LOCAL && module->origins.items[address.origin].kind == ORIGIN_VARIABLE;
}

static Provenance into(Module *module, OriginKind kind, uint32_t index, unsigned spaces) {
    uint32_t id = origin_find(module, kind, index);
    if (!id) {
        id = (uint32_t)module->origins.count;
        VEC_ADD(module->origins, (Origin){.kind = kind, .index = index});
    }
    return (Provenance){POINTS_INTO, id, id < ORIGIN_BITS ? 1ULL << id : ANY_ORIGIN, spaces};
}

static Provenance either(Provenance a, Provenance b) {
    if (!a.points || !b.points) return a.points ? a : b;
    bool same = a.points == b.points && a.origin == b.origin;
    return (Provenance){same ? a.points : POINTS_ANYWHERE, same ? a.origin : 0, a.origins | b.origins,
                        a.spaces | b.spaces};
}

static Provenance started(Tracer *t, const Inst *inst) {
    if (inst->op == OP_ARGUMENT) return into(t->module, ORIGIN_ARGUMENT, inst->index, SPACE_GLOBAL);
    if (inst->op == OP_LOCAL) return into(t->module, ORIGIN_LOCAL, inst->index, SPACE_LOCAL);
    if (uses_unit(inst)) return anywhere(SPACE_SHARED);
    if (inst->op != OP_ADDRESS) return anywhere(t->escaped);
    unsigned space = t->module->variables.items[inst->index].space;
    return into(t->module, ORIGIN_VARIABLE, inst->index, space == SPACE_CONST ? SPACE_GLOBAL : space);
}

static bool is_local_array(Provenance pointer) {
    return pointer.points == POINTS_INTO && pointer.spaces == SPACE_LOCAL;
}

static Provenance followed(Tracer *t, const Inst *inst) {
    PointerFlow flow = pointer_flow(t->function, inst);
    if (flow == FLOW_NONE) return (Provenance){.points = POINTS_NOWHERE};
    if (flow == FLOW_STARTS) return started(t, inst);
    Provenance a = provenance_of(t->table, inst->sources[0]);
    if (flow == FLOW_COPY) return a;
    Provenance b = provenance_of(t->table, inst->sources[1]);
    if (flow == FLOW_CHOICE) return either(a, b);
    if (!a.points || !b.points) return (Provenance){0};
    if (b.points == POINTS_NOWHERE) return a;
    if (flow == FLOW_SUM && a.points == POINTS_NOWHERE) return b;
    /* What is added to a local's address is an index, even if it was loaded in 64 bits. */
    if (flow == FLOW_SUM && is_local_array(a) != is_local_array(b)) return is_local_array(a) ? a : b;
    Provenance mixed = either(a, b);
    mixed.points = POINTS_ANYWHERE;
    mixed.origin = 0;
    if (flow == FLOW_DIFFERENCE) mixed.origins |= ANY_ORIGIN; /* it can rebase one pointer onto another object */
    return mixed;
}

static bool is_narrow(const Inst *inst) { return inst->op == OP_CVT || type_bits(inst_result_type(inst, 0)) == 32; }

/* Only an address in shared memory fits in 32 bits, as nvcc keeps them. Anything else becomes a number there. */
static Provenance derived(Tracer *t, const Inst *inst) {
    Provenance result = followed(t, inst);
    bool fits = result.spaces == SPACE_SHARED && !(result.origins & ANY_ORIGIN);
    return !result.points || fits || !is_narrow(inst) ? result : (Provenance){.points = POINTS_NOWHERE};
}

static void widen(Tracer *t, Reg reg, Provenance more) {
    Provenance before = t->table[reg], after = either(before, more);
    t->changed |= after.points != before.points || after.origins != before.origins || after.spaces != before.spaces;
    t->table[reg] = after;
}

/* A pointer escapes when it goes where pointer_flow does not follow it. */
static void note_escapes(Tracer *t, const Inst *inst) {
    PointerFlow flow = pointer_flow(t->function, inst);
    bool is_followed =
        flow != FLOW_NONE && flow != FLOW_STARTS && (!is_narrow(inst) || derived(t, inst).points != POINTS_NOWHERE);
    if (is_followed || inst->op == OP_LOCAL || inst->op == OP_SETP || inst->op == OP_SERVICE) return;
    unsigned before = t->escaped;
    if (inst->op == OP_CALL) t->escaped |= SPACE_SHARED | SPACE_LOCAL;
    for (unsigned i = inst_is(inst, ACCESS); i < inst->source_count; i++)
        t->escaped |= provenance_of(t->table, inst->sources[i]).spaces & (SPACE_SHARED | SPACE_LOCAL);
    t->changed |= t->escaped != before;
}

/* Each register only moves towards "anywhere", so the loop ends. */
static Tracer trace(Module *module, const Function *function) {
    if (!module->origins.count) VEC_ADD(module->origins, (Origin){.kind = ORIGIN_UNKNOWN});
    Tracer t = {module, function, xcalloc(function->registers.count, sizeof(Provenance)), SPACE_GLOBAL, true};
    if (!function->is_kernel) t.escaped |= SPACE_SHARED | SPACE_LOCAL;
    FOR_EACH (parameter, function->parameters) {
        bool is_wide = type_bits(function->registers.items[parameter->reg]) == 64;
        t.table[parameter->reg] = is_wide ? anywhere(t.escaped) : (Provenance){.points = POINTS_NOWHERE};
    }
    while (t.changed) {
        t.changed = false;
        FOR_EACH_INST (inst, function) {
            note_escapes(&t, inst);
            Provenance result = derived(&t, inst);
            for (unsigned i = 0; i < inst->result_count; i++)
                if (inst->results[i]) widen(&t, inst->results[i], result);
        }
    }
    return t;
}

Provenance *trace_provenance(Module *module, const Function *function) { return trace(module, function).table; }

void infer_spaces(Module *module, Function *function) {
    Tracer t = trace(module, function);
    FOR_EACH_INST (inst, function) {
        if (!inst_is(inst, ACCESS) || inst->spaces) continue;
        Provenance address = provenance_of(t.table, inst->sources[0]);
        bool is_resolved = address.points == POINTS_INTO || (address.spaces && !(address.origins & ANY_ORIGIN));
        inst->spaces = address.spaces | (is_resolved ? 0 : t.escaped);
    }
    free(t.table);
}

uint32_t argument_accessed(const Module *module, const Function *kernel, const Provenance *table, const Inst *access) {
    if (!table) return 0;
    Provenance pointer = provenance_of(table, access->sources[0]);
    if (pointer.points != POINTS_INTO) return 0;
    Origin origin = module->origins.items[pointer.origin];
    FOR_EACH (note, kernel->notes)
        if (origin.kind == ORIGIN_ARGUMENT && note->offset == origin.index && note->is_pointer) return pointer.origin;
    return 0;
}
