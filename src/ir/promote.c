/* promote.c - see promote_locals. An object is a marked local array, or else what remains of a local variable such as
 * the depot. Its bytes are cut into slots so that each element that is loaded or stored is a whole number of them. */
#include "ir/eval.h"
#include "ir/liveness.h"
#include "ir/optimise.h"
#include "ir/provenance.h"

enum { MAX_PROMOTED_BYTES = 512, MAX_OBJECT_BYTES = 4096, WIDEST_ELEMENT = 8 };
enum { MAX_COUNTED_ELEMENTS = 25 }; /* more would only be spilled, and a loop over them is quicker */

typedef struct {
    uint32_t object; /* one more than its number; 0 if this is no constant offset into one */
    uint64_t offset;
} Pointer;

typedef struct {
    uint64_t size;
    unsigned bytes_used;
    bool stays;
    bool *cuts; /* by offset: whether a slot starts there */
    Reg *slots; /* by offset */
} Object;

typedef struct {
    const Module *module;
    Pointer *pointers; /* by Reg */
    Object *objects;   /* the local arrays, then the variables */
} Promoter;

static uint32_t object_started_by(const Module *module, const Inst *inst) {
    if (inst->op == OP_LOCAL) return 1 + inst->index;
    bool is_local = inst->op == OP_ADDRESS && module->variables.items[inst->index].space == SPACE_LOCAL;
    return is_local ? 1 + (uint32_t)module->local_arrays.count + inst->index : 0;
}

static uint64_t object_size(const Module *module, uint32_t object) {
    size_t arrays = module->local_arrays.count;
    return (object <= arrays ? module->local_arrays.items[object - 1] : module->variables.items[object - 1 - arrays])
        .size;
}

static Pointer pointer_from(const Promoter *p, const Inst *inst) {
    uint32_t object = object_started_by(p->module, inst);
    if (object || !inst->source_count || type_bits(inst->type) != 64) return (Pointer){object, 0};
    Pointer from = p->pointers[inst->sources[0].reg];
    if (inst->op == OP_MOV || (inst->op == OP_CVTA && inst->spaces == SPACE_LOCAL)) return from;
    if (!is_integer_computation(inst) || inst->source_count != 2 || inst->sources[1].reg) return (Pointer){0};
    return inst->op == OP_ADD ? (Pointer){from.object, from.offset + inst->sources[1].bits} : (Pointer){0};
}

static Object *object_of(const Promoter *p, Operand address) { return &p->objects[p->pointers[address.reg].object]; }

static bool is_inside(const Promoter *p, Operand address, unsigned bytes) {
    uint64_t offset = p->pointers[address.reg].offset, size = object_of(p, address)->size;
    return offset % bytes == 0 && offset < size && size - offset >= bytes;
}

static void cut_around(Object *object, uint64_t offset, unsigned bytes) {
    if (!object->cuts) object->cuts = xcalloc(object->size + WIDEST_ELEMENT, sizeof(bool));
    if (!object->cuts[offset] || !object->cuts[offset + bytes]) object->bytes_used += bytes;
    for (uint64_t size = bytes; size <= WIDEST_ELEMENT; size *= 2)
        object->cuts[offset / size * size] = object->cuts[offset / size * size + size] = true;
}

/* Whether the object that this source points into can still be promoted. */
static bool allows(const Promoter *p, const Inst *inst, unsigned source) {
    Operand address = inst->sources[source];
    if (inst->op == OP_GUARD && source < 2) /* its address and its anchor */
        return object_of(p, inst->sources[0]) == object_of(p, address) &&
               is_inside(p, inst->sources[0], p->module->sites.items[inst->site].bytes);
    if (inst->op != OP_LD && inst->op != OP_ST)
        return inst->op == OP_LOCAL || (inst->result_count == 1 && p->pointers[inst->results[0]].object);
    if (source || inst->mods & ~(unsigned)MOD_GUARDED || !is_inside(p, address, access_bytes(inst))) return false;
    for (unsigned i = 0, bytes = type_bytes(inst->type); i < access_elements(inst); i++)
        cut_around(object_of(p, address), p->pointers[address.reg].offset + (uint64_t)i * bytes, bytes);
    return true;
}

static void find_pointers(Promoter *p, const Function *function) {
    Inst **definitions = sole_definitions(function);
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_INST (inst, function) {
            if (inst->result_count != 1 || p->pointers[inst->results[0]].object) continue;
            Pointer pointer = pointer_from(p, inst);
            if (!definitions[inst->results[0]]) p->objects[pointer.object].stays = true;
            if (!definitions[inst->results[0]] || !pointer.object) continue;
            p->pointers[inst->results[0]] = pointer;
            p->objects[pointer.object].size = object_size(p->module, pointer.object);
            p->objects[pointer.object].stays |= p->objects[pointer.object].size > MAX_OBJECT_BYTES;
            grew = true;
        }
    }
    free((void *)definitions);
}

static Type unsigned_type(uint64_t bytes) { return TY_U8 + __builtin_ctzll(bytes); }

static Operand resized(Builder *builder, Operand value, Type from, Type to) {
    return BUILD(builder, ((Inst){.op = OP_CVT, .type = to, .source_type = from}), value);
}

static void move_element(Builder *builder, const Inst *access, unsigned element, Object *object, uint64_t start) {
    unsigned bytes = type_bytes(access->type);
    Type whole = unsigned_type(bytes), bits = type_of_bits(8 * bytes);
    Operand loaded = immediate(0);
    for (unsigned at = 0, size = 1; at < bytes; at += size) {
        for (size = 1; !object->cuts[start + at + size];) size++;
        Type part = unsigned_type(size);
        Reg *slot = &object->slots[start + at];
        if (!*slot) *slot = function_new_reg(builder->function, type_of_bits(8 * size));
        Operand shift = immediate(8ULL * at),
                value = access->op == OP_ST ? access->sources[1 + element] : from_reg(*slot);
        if (access->op == OP_ST) {
            if (size < bytes) value = resized(builder, BUILD(builder, typed(OP_SHR, whole), value, shift), whole, part);
            build_move(builder, part, *slot, value);
        } else if (size < bytes) {
            value = BUILD(builder, typed(OP_SHL, bits), resized(builder, value, part, whole), shift);
            loaded = BUILD(builder, typed(OP_OR, bits), loaded, value);
        } else {
            loaded = value;
        }
    }
    if (access->op == OP_LD && access->results[element])
        build_move(builder, type_is_signed(access->type) ? access->type : whole, access->results[element], loaded);
}

static void replace_access(Builder *builder, Inst *inst, void *context) {
    const Promoter *p = context;
    Object *object = inst_is(inst, ACCESS) || inst->op == OP_GUARD ? object_of(p, inst->sources[0]) : NULL;
    if (!object || !object->slots) {
        VEC_ADD(*builder->insts, *inst);
    } else if (inst->op != OP_GUARD) {
        for (unsigned i = 0; i < access_elements(inst); i++)
            move_element(builder, inst, i, object,
                         p->pointers[inst->sources[0].reg].offset + (uint64_t)i * type_bytes(inst->type));
    }
}

bool promote_locals(Module *module, Function *function) {
    size_t count = 1 + module->local_arrays.count + module->variables.count;
    Promoter p = {module, xcalloc(function->registers.count, sizeof(Pointer)), xcalloc(count, sizeof(Object))};
    p.objects[0].stays = true;
    find_pointers(&p, function);
    FOR_EACH_INST (inst, function) {
        for (unsigned i = 0; i < inst->source_count; i++) {
            Object *object = object_of(&p, inst->sources[i]);
            object->stays = object->stays || !allows(&p, inst, i);
        }
    }
    bool changes = false;
    for (Object *object = p.objects; object < p.objects + count; object++) {
        if (object->stays || !object->cuts || object->bytes_used > MAX_PROMOTED_BYTES) continue;
        object->slots = xcalloc(object->size, sizeof(Reg));
        changes = true;
    }
    if (changes) function_rewrite(module, function, replace_access, &p);
    for (size_t i = 0; i < count; i++) {
        free(p.objects[i].cuts);
        free(p.objects[i].slots);
    }
    free(p.objects);
    free(p.pointers);
    return changes;
}

/* A register is "open" if it depends on something besides constants, counters and the addresses of objects. */
static void follow_counters(const Module *module, const Function *function, uint32_t *objects, bool *is_open) {
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH_INST (inst, function) {
            uint32_t object = object_started_by(module, inst);
            bool starts = object, opens = !starts && (!is_integer_computation(inst) || !inst->source_count);
            for (unsigned i = 0; i < inst->source_count && !starts && is_integer_computation(inst); i++) {
                opens |= inst->sources[i].reg && is_open[inst->sources[i].reg];
                object = MAX(object, objects[inst->sources[i].reg]);
            }
            for (unsigned i = 0; i < inst->result_count; i++) {
                Reg reg = inst->results[i];
                if (!reg || (object <= objects[reg] && opens <= is_open[reg])) continue;
                objects[reg] = MAX(objects[reg], object);
                is_open[reg] |= opens;
                grew = true;
            }
        }
    }
}

bool *find_counted_pointers(const Module *module, const Function *function) {
    size_t count = function->registers.count, object_count = 1 + module->local_arrays.count + module->variables.count;
    uint32_t *objects = xcalloc(count, sizeof *objects);
    bool *is_open = xcalloc(count, sizeof(bool)), *is_counted = xcalloc(count, sizeof(bool));
    Promoter p = {module, xcalloc(count, sizeof(Pointer)), xcalloc(object_count, sizeof(Object))};
    find_pointers(&p, function);
    follow_counters(module, function, objects, is_open);
    for (Reg reg = 1; reg < count; reg++) p.objects[objects[reg]].stays |= is_open[reg];
    FOR_EACH_INST (inst, function) {
        if (!inst_is(inst, ACCESS) || p.pointers[inst->sources[0].reg].object) continue;
        Object *object = &p.objects[objects[inst->sources[0].reg]];
        object->stays |= object->size / access_bytes(inst) > MAX_COUNTED_ELEMENTS;
    }
    for (Reg reg = 1; reg < count; reg++)
        is_counted[reg] = objects[reg] && !p.objects[objects[reg]].stays && !p.pointers[reg].object;
    void *tables[] = {objects, is_open, p.pointers, p.objects};
    for (size_t i = 0; i < COUNT_OF(tables); i++) free(tables[i]);
    return is_counted;
}

static FrameSpan span_at(uint64_t start, uint64_t size) {
    return size <= MAX_OBJECT_BYTES ? (FrameSpan){(uint32_t)start, (uint32_t)(start + size)} : (FrameSpan){0};
}

void mark_frame_spans(Module *module, Function *function) {
    size_t arrays = module->local_arrays.count, count = 1 + arrays + module->variables.count;
    Promoter p = {module, xcalloc(function->registers.count, sizeof(Pointer)), xcalloc(count, sizeof(Object))};
    find_pointers(&p, function);
    FrameSpan *spans = xcalloc(arrays, sizeof *spans);
    FOR_EACH_INST (inst, function) {
        Pointer place = inst->op == OP_LOCAL ? p.pointers[inst->sources[0].reg] : (Pointer){0};
        if (place.object <= arrays) continue;
        const Variable *depot = &module->variables.items[place.object - 1 - arrays];
        uint64_t size = module->local_arrays.items[inst->index].size;
        if (place.offset <= depot->size && size <= depot->size - place.offset)
            spans[inst->index] = span_at(depot->offset + place.offset, size);
    }
    Provenance *provenance = trace_provenance(module, function);
    FOR_EACH_INST (inst, function) {
        if (!inst_is(inst, ACCESS) || inst->spaces != SPACE_LOCAL) continue;
        uint32_t id = provenance_of(provenance, inst->sources[0]).origin;
        Origin origin = module->origins.items[id];
        if (origin.kind == ORIGIN_LOCAL) inst->frame_span = spans[origin.index];
        if (origin_space(module, id) == SPACE_LOCAL)
            inst->frame_span =
                span_at(module->variables.items[origin.index].offset, module->variables.items[origin.index].size);
    }
    void *tables[] = {provenance, spans, p.pointers, p.objects};
    for (size_t i = 0; i < COUNT_OF(tables); i++) free(tables[i]);
}
