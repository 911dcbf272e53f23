/* math.c - the device maths library: SLEEF's vector functions, or the C library's for each lane. */
#include "codegen/emitter.h"

enum { MAX_ARITY = 2 };

static Value external_function(Emitter *e, char *name, LLVMTypeRef type, unsigned arity) {
    Value function = LLVMGetNamedFunction(e->output, name);
    if (!function) {
        function = new_function(e, name, LLVMFunctionType(type, (LLVMTypeRef[]){type, type}, arity, false),
                                LLVMExternalLinkage);
        add_attribute(e, function, "memory"); /* none */
        add_attribute(e, function, "willreturn");
        add_attribute(e, function, "nobuiltin");
    }
    free(name);
    return function;
}

/* PTX's approximate instructions promise less than SLEEF's quicker forms give. */
static const char *accuracy_for(const Inst *inst, const MathFunction *math) {
    bool has_quicker_form =
        strcmp(math->name, "sin") == 0 || strcmp(math->name, "cos") == 0 || strcmp(math->name, "tanh") == 0;
    return inst->mods & MOD_APPROX && has_quicker_form ? "u35" : math->sleef;
}

/* A scalar takes the same route as a vector, so that a result never depends on what the analyses found. */
static Value call_sleef(Emitter *e, const Inst *inst, const MathFunction *math, Value *sources) {
    unsigned width = e->target->sleef_bits / type_bits(inst->type),
             parts = is_vector(sources[0]) ? e->lanes / width : 1;
    char *name = format_string("Sleef_%s%c%u_%s%s", math->name, inst->type == TY_F32 ? 'f' : 'd', width,
                               accuracy_for(inst, math), e->target->sleef_suffix);
    Value function = external_function(e, name, LLVMVectorType(scalar_type(e, inst->type), width), math->arity);
    Value results[WARP_SIZE] = {0};
    for (unsigned part = 0; part < parts; part++) {
        Value arguments[MAX_ARITY];
        for (unsigned i = 0; i < math->arity; i++)
            arguments[i] =
                is_vector(sources[i]) ? every_nth(e, sources[i], part * width, 1, width) : splat(e, sources[i], width);
        results[part] = call_function(e, function, arguments);
    }
    return is_vector(sources[0]) ? concatenate(e, results, parts)
                                 : LLVMBuildExtractElement(e->builder, results[0], constant(e, 32, 0), "");
}

static Value call_libm(Emitter *e, const Inst *inst, const MathFunction *math, Value *sources) {
    LLVMTypeRef type = scalar_type(e, inst->type);
    Value function =
        external_function(e, format_string("%s%s", math->name, inst->type == TY_F32 ? "f" : ""), type, math->arity);
    if (!is_vector(sources[0])) return call_function(e, function, sources);
    Value arrays[MAX_ARITY] = {0}, arguments[MAX_ARITY];
    for (unsigned i = 0; i < math->arity; i++) arrays[i] = spill(e, sources[i]);
    LaneLoop loop = begin_lanes(e, e->mask);
    for (unsigned i = 0; i < math->arity; i++)
        arguments[i] = load(e, type, element_at(e, arrays[i], type, loop.lane), REGION_ANY);
    store(e, call_function(e, function, arguments), element_at(e, arrays[0], type, loop.lane), REGION_ANY);
    end_lanes(e, &loop);
    return load(e, lanes_of(e, type), arrays[0], REGION_ANY);
}

Value compute_math(Emitter *e, const Inst *inst, Value *sources) {
    const MathFunction *math = &math_functions[inst->index];
    return math->sleef ? call_sleef(e, inst, math, sources) : call_libm(e, inst, math, sources);
}
