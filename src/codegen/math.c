/* math.c - the device maths library. The usual functions are formulas, in line or in one function for the module.
 * Their rare arguments and all other functions go to SLEEF, or to the C library for each lane. */
#include "codegen/elementary.h"

enum { MAX_ARITY = 2, MAX_INLINED = 32 };

/* A function of vectors as wide as SLEEF's, or of scalars. */
static Value pure_function(Emitter *e, char *name, LLVMTypeRef type, unsigned arity) {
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

static unsigned call_width(const Emitter *e, const Inst *inst) { return e->target->sleef_bits / type_bits(inst->type); }

static LLVMTypeRef call_type(const Emitter *e, const Inst *inst) {
    return LLVMVectorType(scalar_type(e, inst->type), call_width(e, inst));
}

/* A scalar takes the same route as a vector, so that a result never depends on what the analyses found. */
static Value call_in_parts(Emitter *e, const Inst *inst, Value function, const Value *sources) {
    bool varies = is_vector(sources[0]);
    unsigned width = call_width(e, inst), parts = varies ? LLVMGetVectorSize(LLVMTypeOf(sources[0])) / width : 1;
    Value results[WARP_SIZE] = {0};
    for (unsigned part = 0; part < parts; part++) {
        Value arguments[MAX_ARITY];
        for (unsigned i = 0; i < inst->source_count; i++)
            arguments[i] = varies ? every_nth(e, sources[i], part * width, 1, width) : splat(e, sources[i], width);
        results[part] = call_function(e, function, arguments);
    }
    return varies ? concatenate(e, results, parts)
                  : LLVMBuildExtractElement(e->builder, results[0], constant(e, 32, 0), "");
}

static Value call_libm(Emitter *e, const Inst *inst, Value *sources, Value mask) {
    LLVMTypeRef type = scalar_type(e, inst->type);
    char *name = format_string("%s%s", math_functions[inst->index].name, inst->type == TY_F32 ? "f" : "");
    Value function = pure_function(e, name, type, inst->source_count);
    if (!is_vector(sources[0])) return call_function(e, function, sources);
    Value arrays[MAX_ARITY] = {0}, arguments[MAX_ARITY];
    for (unsigned i = 0; i < inst->source_count; i++) arrays[i] = spill(e, sources[i]);
    LaneLoop loop = begin_lanes(e, mask);
    for (unsigned i = 0; i < inst->source_count; i++)
        arguments[i] = load(e, type, element_at(e, arrays[i], type, loop.lane), REGION_ANY);
    store(e, call_function(e, function, arguments), element_at(e, arrays[0], type, loop.lane), REGION_ANY);
    end_lanes(e, &loop);
    return load(e, LLVMTypeOf(sources[0]), arrays[0], REGION_ANY);
}

static Value call_library(Emitter *e, const Inst *inst, Value *sources, Value mask) {
    const MathFunction *math = &math_functions[inst->index];
    if (!math->sleef) return call_libm(e, inst, sources, mask);
    char *name = format_string("Sleef_%s%c%u_%s%s", math->name, inst->type == TY_F32 ? 'f' : 'd', call_width(e, inst),
                               math->sleef, e->target->sleef_suffix);
    return call_in_parts(e, inst, pure_function(e, name, call_type(e, inst), math->arity), sources);
}

/* On a GPU __powf is exp2(y log2(x)), which is NaN for a negative x and where the product is zero times infinity. */
static Value library_result(Emitter *e, const Inst *inst, Value *sources, Value mask) {
    if (!(inst->mods & MOD_APPROX) || inst->source_count == 1) return call_library(e, inst, sources, mask);
    Inst step = *inst;
    step.source_count = 1;
    step.index = (uint32_t)math_function_find("log2", strlen("log2"));
    Value exponent = binary(e, LLVMFMul, sources[1], call_library(e, &step, sources, mask));
    step.index = (uint32_t)math_function_find("exp2", strlen("exp2"));
    return call_library(e, &step, &exponent, mask);
}

/* The formulas need a fused multiply and add, which x86 lacks before AVX2. */
static Formula *formula_for(const Emitter *e, const Inst *inst) {
    if (strcmp(e->target->sleef_suffix, "sse2") == 0) return NULL;
    return find_formula(math_functions[inst->index].name, inst->type, inst->mods & MOD_APPROX);
}

/* Lanes outside the mask may hold anything, and must not send the others the slow way. */
static Value evaluate(Emitter *e, const Inst *inst, Value *sources, Value mask) {
    Formula *formula = formula_for(e, inst);
    if (!formula) return with_gpu_nan(e, library_result(e, inst, sources, mask));
    Evaluation at = {.x = sources[0], .y = sources[inst->source_count - 1]};
    Value result = formula(e, &at);
    if (!at.is_usual) return with_gpu_nan(e, result);
    Value rare = invert(e, LLVMBuildFreeze(e->builder, at.is_usual, ""));
    if (is_vector(rare)) rare = binary(e, LLVMAnd, lanes_to_mask(e, rare), mask);
    Label usual = LLVMGetInsertBlock(e->builder), done = begin_rare(e, compare_with(e, LLVMIntEQ, rare, 0));
    Value mended = with_gpu_nan(e, library_result(e, inst, sources, rare));
    if (is_vector(result)) mended = blend(e, rare, mended, result);
    Label mending = LLVMGetInsertBlock(e->builder);
    fall_into(e, done);
    return join_values(e, result, usual, mended, mending);
}

static Value shared_function(Emitter *e, const Inst *inst) {
    char *name = format_string("%s.%s%s", math_functions[inst->index].name, type_name(inst->type),
                               inst->mods & MOD_APPROX ? ".approx" : "");
    Value function = pure_function(e, name, call_type(e, inst), inst->source_count), arguments[MAX_ARITY] = {0};
    if (!LLVMIsDeclaration(function)) return function;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    Emitter own = *e;
    own.builder = LLVMCreateBuilderInContext(e->context);
    own.allocations = LLVMAppendBasicBlockInContext(e->context, function, "");
    start_at(&own, LLVMAppendBasicBlockInContext(e->context, function, ""));
    LLVMGetParams(function, arguments);
    LLVMBuildRet(own.builder, evaluate(&own, inst, arguments, constant(e, call_width(e, inst), UINT64_MAX)));
    start_at(&own, own.allocations);
    LLVMBuildBr(own.builder, LLVMGetNextBasicBlock(own.allocations));
    LLVMDisposeBuilder(own.builder);
    return function;
}

static bool has_many_calls(const Function *function) {
    unsigned count = 0;
    FOR_EACH_INST (inst, function)
        if (inst->op == OP_MATH && ++count > MAX_INLINED) return true;
    return false;
}

/* Where the flush mode is left there must be no branch, since LLVM could sink other instructions into it. */
Value compute_math(Emitter *e, const Inst *inst, Value *sources) {
    bool leaves_mode = e->info.flushes_to_zero && needs_subnormals(inst);
    if (leaves_mode || (formula_for(e, inst) && (is_baseline(e) || has_many_calls(e->function))))
        return call_in_parts(e, inst, shared_function(e, inst), sources);
    return evaluate(e, inst, sources, e->mask);
}
