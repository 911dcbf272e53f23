#include "ir/units.h"

#define AS_ROW(id, source, target, kind, bytes, has_barrier) {source, target, SITE_##kind, bytes, has_barrier},
static const struct {
    unsigned source, target;
    SiteKind kind;
    unsigned bytes;
    bool has_barrier;
} rows[] = {UNIT_OPERATIONS(AS_ROW)};

/* With no space, the site only keeps its place in the order. */
static void add_access(Module *module, const Inst *inst, SiteKind kind, unsigned space, unsigned bytes, unsigned mods) {
    static const Op ops[] = {[SITE_LOAD] = OP_LD, [SITE_STORE] = OP_ST, [SITE_ATOMIC] = OP_ATOM};
    Inst access = {.op = ops[kind], .type = TY_B32, .mods = MOD_UNIT | mods, .spaces = space, .place = inst->place};
    access.index = inst->index - SERVICE_UNIT;
    module_add_site(module, space ? kind : SITE_OTHER, &access);
    if (!space) return;
    Site *site = &VEC_LAST(module->sites);
    site->elements = bytes / sizeof(uint32_t);
    site->bytes = bytes;
    site->origins = origin_bit(0);
    site->flags = SITE_HAS_ANCHOR;
    module->origins.items[0].is_read |= space == SPACE_GLOBAL && kind != SITE_STORE;
    module->origins.items[0].is_written |= space == SPACE_GLOBAL && kind != SITE_LOAD;
}

void describe_unit_accesses(Module *module, Inst *inst) {
    UnitOperation operation = unit_operation(inst->op, inst->index);
    __typeof__(*rows) row = rows[operation];
    bool has_map = operation >= UNIT_TENSOR_LOAD && operation <= UNIT_TENSOR_REDUCE;
    add_access(module, inst, SITE_ATOMIC, row.has_barrier ? SPACE_SHARED : 0, sizeof(uint64_t), 0);
    inst->site = (uint32_t)module->sites.count - 1;
    add_access(module, inst, SITE_LOAD, row.source, PIECE_BYTES, row.source == SPACE_SHARED ? MOD_ASYNC : 0);
    add_access(module, inst, row.kind, row.target, row.bytes,
               row.target == SPACE_SHARED && row.has_barrier ? MOD_ASYNC : 0);
    add_access(module, inst, SITE_LOAD, has_map ? SPACE_GLOBAL : 0, PIECE_BYTES, 0);
    if (has_map) VEC_LAST(module->sites).flags |= SITE_READS_MAP;
}
