/* calls.c - calls of the device functions that were not inlined, and of the runtime's services.
 * A function takes the lanes that call it and an array of 64-bit vectors: its result, then its parameters. */
#include "codegen/emitter.h"

enum { FRAME_ALIGN = 16 };

Value device_function(Emitter *e, const Function *function) {
    char *name = format_string("%s.device", function->symbol);
    Value known = LLVMGetNamedFunction(e->output, name);
    if (!known) {
        LLVMTypeRef pointer = pointer_type(e), word = int_type(e, 32),
                    parameters[] = {pointer, word, pointer, word, int_type(e, 64), pointer};
        known = new_function(
            e, name, LLVMFunctionType(LLVMVoidTypeInContext(e->context), parameters, COUNT_OF(parameters), false),
            LLVMInternalLinkage);
    }
    free(name);
    return known;
}

static LLVMTypeRef slot_type(const Emitter *e) { return lanes_of(e, int_type(e, 64)); }

static Value slot_at(Emitter *e, Value slots, size_t index) { return field_at(e, slots, index * sizeof(LaneValues)); }

static Value read_raw(Emitter *e, Operand operand) { return read_operand(e, operand, TY_U64, ALL_LANES); }

static void receive(Emitter *e, Reg reg, Value slot) {
    write_register(e, reg, TY_U64, (Lanes){shape_varying(), load(e, slot_type(e), slot, REGION_ANY), {0}});
}

void receive_parameters(Emitter *e) {
    for (size_t i = 0; i < e->function->parameters.count; i++)
        receive(e, e->function->parameters.items[i].reg, slot_at(e, e->call_slots, i + 1));
}

void emit_return_value(Emitter *e, const Inst *inst) {
    if (inst->source_count) store_masked(e, read_raw(e, inst->sources[0]), e->call_slots, e->mask, REGION_ANY);
}

void stop_unless(Emitter *e, Value condition, uint32_t site) {
    Label go_on = begin_rare(e, condition);
    call_hook(e, HOOK_STOP, site, e->mask, NULL);
    LLVMBuildUnreachable(e->builder);
    start_at(e, go_on);
}

void emit_call(Emitter *e, const Inst *inst) {
    const Function *callee = &e->module->functions.items[inst->index];
    Value frame = binary_with(e, LLVMAdd, e->frame, ROUND_UP(e->function->frame_bytes + 1ULL, FRAME_ALIGN));
    Value end = binary_with(e, LLVMAdd, frame, callee->frame_bytes);
    stop_unless(e, compare(e, LLVMIntULE, end, CONTEXT_VALUE(e, int_type(e, 64), stack_bytes)),
                module_add_site(e->module, SITE_OTHER, inst));
    Value slots = stack_slot(e, LLVMArrayType2(slot_type(e), inst->source_count + 1));
    for (unsigned i = 0; i < inst->source_count; i++)
        store(e, read_raw(e, inst->sources[i]), slot_at(e, slots, i + 1), REGION_ANY);
    call_function(e, device_function(e, callee),
                  (Value[]){e->block_context, e->warp_index, e->warp, e->mask, frame, slots});
    if (inst->result_count) receive(e, inst->results[0], slots);
}

void emit_service(Emitter *e, const Inst *inst) {
    for (unsigned i = 0; i < inst->source_count; i++)
        store_lanes(e, read_raw(e, inst->sources[i]), exchange_values(e, i));
    call_hook(e, HOOK_SERVICE, module_add_site(e->module, SITE_OTHER, inst), e->mask, constant(e, 32, inst->site));
    if (inst->result_count) write_vector(e, inst, 0, load_lanes(e, int_type(e, 64), exchange_values(e, 0)));
}
