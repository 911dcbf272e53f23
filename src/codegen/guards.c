/* guards.c - the checks' operations. A guard tests inline whether the access is inside an object that needs no
 * shadow, and otherwise hands it to the runtime. */
#include "check/instrument/instrument.h"
#include "codegen/routines.h"

static Value limit_field(Emitter *e, const Inst *guard, size_t offset) {
    Value entry = byte_offset(e, CONTEXT_VALUE(e, pointer_type(e), limits),
                              passed_constant(e, 64, guard->site * sizeof(SiteLimit)));
    return load(e, int_type(e, 64), field_at(e, entry, offset), REGION_STATE);
}
#define LIMIT(e, guard, field) limit_field(e, guard, offsetof(SiteLimit, field))

static Value within_settled(Emitter *e, const Inst *guard, const Site *site, Value limit) {
    Value inside = lanes_are_inside(e, guard, (Bounds){LIMIT(e, guard, base), limit}, site->bytes);
    if (site->kind != SITE_STORE || site->elements > 1 || site->bytes > sizeof(uint64_t)) return inside;
    bool is_uniform = source_shape(e, guard, GUARD_VALUES).kind == SHAPE_UNIFORM;
    Value stored = as_integer(e, read_operand(e, guard->sources[GUARD_VALUES], site->type, is_uniform ? 0 : ALL_LANES));
    Value value = resize(e, LIMIT(e, guard, value), bits_of(stored), false);
    Value differs = compare(e, LLVMIntNE, stored, is_uniform ? value : splat(e, value, e->lanes));
    if (!is_uniform) differs = binary(e, LLVMAnd, lanes_to_mask(e, differs), e->mask);
    Value takes_any = compare_with(e, LLVMIntEQ, LIMIT(e, guard, has_value), 0);
    return binary(e, LLVMAnd, inside, binary(e, LLVMOr, takes_any, compare_with(e, LLVMIntEQ, differs, 0)));
}

/* In an object that the kernel writes, the runtime sets a limit only for equal stores in global memory, or once a race
 * is certain. Those are rare unless all lanes have one address. */
static Value is_settled(Emitter *e, const Inst *guard, const Site *site) {
    Shape shape = source_shape(e, guard, GUARD_ADDRESS);
    if (!shape_has_bases(shape) || site->flags & SITE_HAS_ANCHOR ||
        (site->spaces != SPACE_GLOBAL && site->spaces != SPACE_SHARED))
        return NULL;
    Value limit = LIMIT(e, guard, limit);
    if (shape.kind == SHAPE_UNIFORM && site->spaces == SPACE_GLOBAL) return within_settled(e, guard, site, limit);
    Label before = LLVMGetInsertBlock(e->builder), done = begin_rare(e, compare_with(e, LLVMIntEQ, limit, 0));
    Value settled = within_settled(e, guard, site, limit);
    Label tested = LLVMGetInsertBlock(e->builder);
    fall_into(e, done);
    return join_values(e, constant(e, 1, false), before, settled, tested);
}

/* NULL if the runtime must see every access. */
static Value needs_no_hook(Emitter *e, const Inst *guard, const Site *site) {
    unsigned bytes = site->bytes;
    const Origin *origin = &e->module->origins.items[site->origin];
    if (e->variant.flags & VARIANT_TAINT) return NULL;
    if (origin->kind == ORIGIN_LOCAL) {
        uint64_t size = e->module->local_arrays.items[origin->index].size;
        if (size < bytes || source_shape(e, guard, GUARD_ANCHOR).kind != SHAPE_UNIFORM) return NULL;
        return lanes_are_inside(
            e, guard, (Bounds){read_source(e, guard, GUARD_ANCHOR, 0), passed_constant(e, 64, size - bytes + 1)},
            bytes);
    }
    bool may_be_plain = site->origin
                            ? !origin->is_written || (site->flags & SITE_CANNOT_RACE && site->spaces == SPACE_SHARED)
                            : site->spaces & SPACE_GLOBAL;
    if (site->kind != SITE_LOAD || !may_be_plain) return site->origin ? is_settled(e, guard, site) : NULL;
    Bounds bounds = {LIMIT(e, guard, base), LIMIT(e, guard, limit)};
    Value inside = lanes_are_inside(e, guard, bounds, bytes);
    return site->flags & SITE_HAS_ANCHOR ? binary(e, LLVMAnd, inside, anchors_are_inside(e, guard, bounds)) : inside;
}

static Value exchange_taints(Emitter *e, unsigned index) {
    return field_at(e, EXCHANGE_FIELD(e, taints), sizeof(uint32_t) * WARP_SIZE * index);
}

static Value ask_runtime(Emitter *e, const Inst *guard, const Site *site) {
    bool tracks_taint = e->variant.flags & VARIANT_TAINT;
    store_lanes(e, read_source(e, guard, GUARD_ADDRESS, ALL_LANES), EXCHANGE_FIELD(e, addresses));
    if (site->flags & SITE_HAS_ANCHOR)
        store_lanes(e, read_source(e, guard, GUARD_ANCHOR, ALL_LANES), EXCHANGE_FIELD(e, anchors));
    if (tracks_taint)
        store_lanes(e, read_source(e, guard, GUARD_ADDRESS_TAINT, ALL_LANES), EXCHANGE_FIELD(e, address_taints));
    for (unsigned i = 0; GUARD_VALUES + 2 * i < guard->source_count; i++) {
        const Operand *pair = &guard->sources[GUARD_VALUES + 2 * i];
        store_lanes(e, read_operand(e, pair[0], site->type, ALL_LANES), exchange_values(e, i));
        if (tracks_taint) store_lanes(e, read_operand(e, pair[1], TY_U32, ALL_LANES), exchange_taints(e, i));
    }
    Value allowed = mask_in_part(e, call_hook(e, HOOK_GUARD, guard->site, e->mask, NULL));
    for (unsigned i = 1; i < guard->result_count; i++)
        write_vector(e, guard, i, load_lanes(e, int_type(e, 32), exchange_taints(e, i - 1)));
    return allowed;
}

static Value ask_shadows(Emitter *e, const Inst *guard, const Site *site) {
    Value is_taken = pass_runs(e, guard, site);
    if (!is_taken) return ask_runtime(e, guard, site);
    Label before = LLVMGetInsertBlock(e->builder), done = begin_rare(e, is_taken);
    Value allowed = ask_runtime(e, guard, site);
    Label asked = LLVMGetInsertBlock(e->builder);
    fall_into(e, done);
    return join_values(e, e->mask, before, allowed, asked);
}

void emit_guard(Emitter *e, const Inst *guard) {
    Site *shared = &e->module->sites.items[guard->site], site = *shared; /* by all copies of an unrolled access */
    if (source_shape(e, guard, GUARD_ADDRESS).stride != site.bytes) shared->flags |= SITE_SCATTERS;
    shared->run = shared->flags & SITE_SCATTERS ? 0 : e->run_length;
    Value is_plain = needs_no_hook(e, guard, &site), allowed = NULL;
    if (e->variant.flags & VARIANT_ANY_PROOF) {
        Value origins = passed_constant(e, 32, site.origins);
        Value proved = binary(e, LLVMAnd, CONTEXT_VALUE(e, int_type(e, 32), proved), origins);
        Value is_proved = compare(e, LLVMIntEQ, proved, origins);
        is_plain = is_plain ? binary(e, LLVMOr, is_plain, is_proved) : is_proved;
    }
    for (unsigned i = 1; i < guard->result_count; i++) /* only the runtime meets unwritten bytes */
        write_vector(e, guard, i, splat(e, constant(e, 32, 0), e->lanes));
    if (is_plain && is_optimistic(e->variant) && e->module->origins.items[site.origin].kind == ORIGIN_LOCAL &&
        !(e->variant.flags & VARIANT_ANY_PROOF)) {
        retry_unless(e, is_plain);
        allowed = e->mask;
    } else if (is_plain) {
        Label before = LLVMGetInsertBlock(e->builder), done = begin_rare(e, is_plain);
        allowed = ask_shadows(e, guard, &site);
        Label ask = LLVMGetInsertBlock(e->builder);
        fall_into(e, done);
        allowed = join_values(e, e->mask, before, allowed, ask);
    } else {
        allowed = ask_shadows(e, guard, &site);
    }
    write_vector(e, guard, 0, mask_to_lanes(e, allowed));
}

void emit_use(Emitter *e, const Inst *inst) {
    Value taints = read_source(e, inst, 0, ALL_LANES);
    bool is_store = inst->source_count > 1;
    Value is_tainted = compare_with(e, LLVMIntUGE, taints, is_store ? 1 : TAINT_UNDEFINED);
    Value lanes = binary(e, LLVMAnd, lanes_to_mask(e, is_tainted), e->mask);
    Label done = begin_rare(e, compare_with(e, LLVMIntEQ, lanes, 0));
    store_lanes(e, taints, exchange_taints(e, 0));
    if (is_store) {
        store_lanes(e, read_source(e, inst, 1, ALL_LANES), exchange_values(e, 0));
        store_lanes(e, read_source(e, inst, 2, ALL_LANES), EXCHANGE_FIELD(e, addresses));
    }
    call_hook(e, HOOK_USE, inst->site, lanes, NULL);
    fall_into(e, done);
}

/* One more than a full exponent carries into the sign. */
static Value nonfinite_halves(Emitter *e, Value bits, uint16_t exponent) {
    uint64_t each = truncate_bits(UINT64_MAX / UINT16_MAX, bits_of(bits)), sign = INT16_MAX + 1;
    Value raised = binary_with(e, LLVMAdd, binary_with(e, LLVMAnd, bits, exponent * each), (sign - exponent) * each);
    return lanes_to_mask(e, compare_with(e, LLVMIntNE, binary_with(e, LLVMAnd, raised, sign * each), 0));
}

/* Only code that follows such numbers can say where one came from, so this asks for that. */
void note_nonfinite(Emitter *e, const Inst *store_inst) {
    if (!store_inst->site || e->variant.flags & VARIANT_TAINT || store_inst->spaces == SPACE_LOCAL ||
        !(e->module->sites.items[store_inst->site].flags & SITE_STORES_RESULT))
        return;
    Value found = load(e, mask_type(e), e->nonfinite, REGION_ANY), mask = access_mask(e, store_inst);
    uint16_t half_exponent = stored_half_exponent(&e->module->sites.items[store_inst->site]);
    unsigned first = store_inst->op == OP_ATOM && store_inst->mode == MODE_CAS ? 2 : 1;
    for (unsigned element = first; element < first + access_elements(store_inst); element++) {
        Value bits = as_integer(e, read_source(e, store_inst, element, ALL_LANES));
        uint64_t exponent = 0;
        if (half_exponent) {
            found = binary(e, LLVMOr, found, binary(e, LLVMAnd, nonfinite_halves(e, bits, half_exponent), mask));
            continue;
        }
        if (is_all_ones(mask) && bits_of(bits) == 32) {
            Value any = any_reaches(e, binary_with(e, LLVMAnd, bits, FLOAT_EXPONENT), constant(e, 32, FLOAT_EXPONENT));
            found = binary(e, LLVMOr, found, resize(e, any, e->lanes, false));
            continue;
        }
        for (unsigned i = 0; (exponent = possible_exponent(&e->module->sites.items[store_inst->site], i)); i++) {
            Value lanes =
                lanes_to_mask(e, compare_with(e, LLVMIntEQ, binary_with(e, LLVMAnd, bits, exponent), exponent));
            found = binary(e, LLVMOr, found, binary(e, LLVMAnd, lanes, mask));
        }
    }
    store(e, found, e->nonfinite, REGION_ANY);
}

/* Hands the running lanes, and an access's addresses, to the observer. */
void emit_probe(Emitter *e, const Inst *probe) {
    if (probe->source_count) store_lanes(e, read_source(e, probe, 0, ALL_LANES), EXCHANGE_FIELD(e, addresses));
    call_hook(e, HOOK_PROBE, probe->site, e->mask, NULL);
}
