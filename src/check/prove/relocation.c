#include "check/prove/relocation.h"

#include "ir/provenance.h"

#include <string.h>

enum { GREATEST_ALIGNMENT = 256 };

/* Whether it would do the same, were an object that its sources point into somewhere else. */
static bool only_moves_pointers(const Inst *inst, const Provenance *table) {
    if (inst_is(inst, ACCESS)) return true;
    if (!is_integer_computation(inst) || type_bits(inst->type) != 64) return false;
    if (inst->op == OP_MOV || inst->op == OP_CVTA || inst->op == OP_SELP || inst->op == OP_ADD) return true;
    if (inst->op != OP_SUB && inst->op != OP_SETP) return false;
    Provenance a = provenance_of(table, inst->sources[0]), b = provenance_of(table, inst->sources[1]);
    if (a.points == POINTS_INTO && b.points == POINTS_INTO) return a.origin == b.origin;
    if (inst->op == OP_SUB) return b.points == POINTS_NOWHERE;
    return !inst->sources[1].reg && !inst->sources[1].bits && (inst->mode == MODE_EQ || inst->mode == MODE_NE);
}

static OriginSet origins_used_as_numbers(Module *module, const Function *function) {
    Provenance *table = trace_provenance(module, function);
    OriginSet found = origin_bit(0);
    FOR_EACH_INST (inst, function)
        for (unsigned i = 0; i < inst->source_count && !only_moves_pointers(inst, table); i++) {
            Provenance source = provenance_of(table, inst->sources[i]);
            if (source.points >= POINTS_INTO) found |= origins_of(source);
        }
    free(table);
    return found;
}

static bool need(Bitset needed, const Inst *inst, unsigned sources) {
    bool grew = false;
    for (unsigned i = 0; i < sources; i++) grew |= inst->sources[i].reg && bitset_add(needed, inst->sources[i].reg);
    return grew;
}

static bool gives_needed(Bitset needed, const Inst *inst) {
    for (unsigned i = 0; i < inst->result_count; i++)
        if (bitset_has(needed, inst->results[i])) return true;
    return false;
}

/* To an analysis, what is loaded from memory is unknown wherever it comes from. */
static unsigned inner_sources(Bitset needed, const Inst *inst) {
    if (inst_is(inst, ACCESS)) return !is_only_global(inst);
    return !inst_is(inst, PURE) || gives_needed(needed, inst) ? inst->source_count : 0;
}

/* The struct that it takes a number from at a computed place, as in `view.strides[d]`. NULL if it is no such load, or
 * if the struct could pass for a pointer. */
static const Variable *parameter_indexed(const Slice *slice, const Variable *variables, const Inst *inst) {
    if (inst->op != OP_LD || inst->spaces != SPACE_PARAM || inst->result_count != 1 ||
        !type_is(inst->type, T_BITS | T_INT) || !access_origins(inst) || !bitset_has(slice->needed, inst->results[0]))
        return NULL;
    Origin origin = slice->module->origins.items[facts_of(slice, inst)->origin];
    const Variable *variable = origin.kind == ORIGIN_VARIABLE ? &variables[origin.index] : NULL;
    return variable && variable->space == SPACE_PARAM && variable->size > sizeof(uint64_t) ? variable : NULL;
}

bool read_parameter(const Analysis *analysis, const Inst *load, int64_t address, int64_t *bits) {
    const Variable *parameter = parameter_indexed(analysis->slice, analysis->kernel->module->variables.items, load);
    if (!parameter) return false;
    uint64_t offset = (uint64_t)address - origin_address(analysis, facts_of(analysis->slice, load)->origin), value = 0;
    unsigned bytes = type_bytes(load->type);
    if (bytes > sizeof value || offset > parameter->size - bytes || (parameter->offset + offset) % bytes) return false;
    memcpy(&value, analysis->launch->arguments + parameter->offset + offset, bytes);
    *bits = type_is_signed(load->type) ? sign_extend(value, 8 * bytes) : (int64_t)value;
    return true;
}

void find_what_can_move(Slice *slice) {
    const Function *function = slice->function;
    slice->used_as_numbers = origins_used_as_numbers(slice->module, function);
    Bitset needed = bitsets_new(1, function->registers.count);
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_INST (inst, function) grew |= need(needed, inst, inner_sources(needed, inst));
    }
    FOR_EACH_INST (inst, function) {
        const Variable *indexed = parameter_indexed(slice, slice->module->variables.items, inst);
        Parameter whole =
            indexed ? (Parameter){.offset = indexed->offset, .size = (uint32_t)indexed->size} : (Parameter){0};
        if (indexed) VEC_ADD(slice->arguments, whole);
        if (!gives_needed(needed, inst)) continue;
        if (indexed) VEC_ADD(slice->inner_arguments, whole);
        if (inst->op == OP_ARGUMENT)
            VEC_ADD(slice->inner_arguments, (Parameter){.offset = inst->index, .size = type_bytes(inst->type)});
        slice->has_inner_grid |=
            inst->op == OP_SPECIAL && inst->index >= SPECIAL_CTAID_X && inst->index <= SPECIAL_NCTAID_Z;
    }
    free(needed.words);
}

static void add_word(Text *key, uint64_t word) { text_append(key, (const char *)&word, sizeof word); }

static void describe_origin(const Analysis *analysis, Allocation **allocations, uint32_t origin, Text *key) {
    const Allocation *allocation = allocations[origin] = origin_allocation(analysis, origin);
    uint32_t first = 1;
    while (allocations[first] != allocation) first++;
    add_word(key, allocation ? first : 0);
    if (!allocation) return;
    add_word(key, origin_address(analysis, origin) - allocation->base);
    add_word(key, allocation->size);
    add_word(key, allocation->kind * GREATEST_ALIGNMENT + allocation->base % GREATEST_ALIGNMENT);
}

void describe_launch(const Analysis *analysis, Text *key) {
    const Launch *launch = analysis->launch;
    const Module *module = analysis->slice->module;
    key->length = 0;
    text_append(key, (const char *)&launch->grid, sizeof launch->grid);
    add_word(key, (uintptr_t)analysis->slice);
    add_word(key, launch->dynamic_shared);
    add_word(key, launch->concurrent);
    add_word(key, analysis->may_assume_apart);
    Allocation **allocations = (Allocation **)xcalloc(module->origins.count, sizeof *allocations);
    for (uint32_t origin = 1; origin < module->origins.count; origin++)
        describe_origin(analysis, allocations, origin, key);
    FOR_EACH (argument, analysis->slice->arguments) {
        uint32_t origin =
            argument->size == sizeof(uint64_t) ? origin_find(module, ORIGIN_ARGUMENT, argument->offset) : 0;
        if (!allocations[origin] || analysis->slice->used_as_numbers & origin_bit(origin))
            text_append(key, (const char *)launch->arguments + argument->offset, argument->size);
    }
    free((void *)allocations);
}

void describe_inside(const Analysis *analysis, Text *key) {
    const Launch *launch = analysis->launch;
    add_word(key, (uintptr_t)analysis->slice);
    add_word(key, launch->dynamic_shared);
    if (analysis->slice->has_inner_grid) text_append(key, (const char *)&launch->grid, sizeof launch->grid);
    FOR_EACH (argument, analysis->slice->inner_arguments)
        text_append(key, (const char *)launch->arguments + argument->offset, argument->size);
}

void relocate_objects(Analysis *analysis, const Launch *launch) {
    analysis->launch = launch;
    for (uint32_t origin = 1; origin < analysis->slice->module->origins.count; origin++) {
        TrackedObject *object = &analysis->objects.items[analysis->object_of[origin]];
        if (object->space != SPACE_GLOBAL) continue;
        object->use.allocation = origin_allocation(analysis, origin);
        object->base = object->use.allocation->base;
    }
}
