#include "codegen/kernel.h"

#include "check/instrument/optimistic.h"
#include "check/instrument/pipeline.h"
#include "codegen/emitter.h"
#include "ir/gdb_abi.h"
#include "ir/interior.h"
#include "ir/passes.h"
#include "ir/ranges.h"
#include "ir/units.h"
#include "options/groups.h"

static bool prepare(Module *module, Function *kernel, Variant variant, Text *error) {
    drop_hazards(kernel, variant.safe_hazards);
    FOR_EACH (each, module->functions)
        if (!(variant.checks & CHECK_NUMERIC)) drop_hazards(each, UINT64_MAX);
    module_lay_out_shared(module, kernel, &(uint32_t){0});
    module->checks_names = variant.checks;
    PassOptions options = {.consumer = FOR_CPU,
                           .block = variant.block,
                           .checks = variant.checks,
                           .proved = variant.proved,
                           .partly = variant.partly,
                           .tracks_taint = variant.flags & VARIANT_TAINT && !variant.proved,
                           .is_optimistic = is_optimistic(variant),
                           .follows = variant_follows(variant),
                           .is_interruptible = variant.flags & VARIANT_INTERRUPTIBLE,
                           .is_plain = variant.flags & VARIANT_PLAIN,
                           .has_probes = variant.flags & VARIANT_PROBED,
                           .probes_lines = variant.flags & VARIANT_PROFILED};
    bool may_optimise = !(variant.flags & (VARIANT_PLAIN | VARIANT_TAINT | VARIANT_PROBED));
    options.shortens = may_optimise && variant.flags & VARIANT_BASELINE;
    options.optimises = may_optimise && !options.shortens;
    if (!run_passes(module, kernel, &options, error)) return false;
    if (options.optimises) drop_impossible_hazards(kernel);
    after_pass(module, kernel, "drop_impossible_hazards");
    if (!options.optimises || masks_every_access(variant)) return true;
    WarpModel model = {variant.block, .is_huge = variant.flags & VARIANT_HUGE};
    add_interior_versions(module, kernel, &model, variant.flags & VARIANT_STRESSED);
    after_pass(module, kernel, "add_interior_versions");
    return true;
}

static LLVMMetadataRef debug_file(Emitter *e, Place place) {
    SrcLoc at = module_location(e->module, place);
    const char *path = at.file ? at.file : "kernel";
    return LLVMDIBuilderCreateFile(e->debug, path, strlen(path), "", 0);
}

/* Line tables, so that gdb and perf show the kernel's source. */
static void start_debug_info(Emitter *e, const Function *kernel) {
    static const char flag[] = "Debug Info Version";
    e->debug = LLVMCreateDIBuilder(e->output);
    LLVMDIBuilderCreateCompileUnit(e->debug, LLVMDWARFSourceLanguageC_plus_plus, debug_file(e, kernel->place), "heddle",
                                   6, true, "", 0, 0, "", 0, LLVMDWARFEmissionLineTablesOnly, 0, false, false, "", 0,
                                   "", 0);
    LLVMAddModuleFlag(e->output, LLVMModuleFlagBehaviorWarning, flag, sizeof flag - 1,
                      LLVMValueAsMetadata(constant(e, 32, LLVMDebugMetadataVersion())));
}

static void begin_function(Emitter *e, const Function *source, Value function) {
    LLVMMetadataRef file = debug_file(e, source->place),
                    type = LLVMDIBuilderCreateSubroutineType(e->debug, file, NULL, 0, LLVMDIFlagZero);
    e->scope =
        LLVMDIBuilderCreateFunction(e->debug, file, source->name, strlen(source->name), "", 0, file, source->place.line,
                                    type, false, true, source->place.line, LLVMDIFlagZero, true);
    LLVMSetSubprogram(function, e->scope);
    e->allocations = LLVMAppendBasicBlockInContext(e->context, function, "");
    start_at(e, LLVMAppendBasicBlockInContext(e->context, function, ""));
    LLVMSetCurrentDebugLocation2(e->builder,
                                 LLVMDIBuilderCreateDebugLocation(e->context, source->place.line, 0, e->scope, NULL));
    e->block_context = LLVMGetParam(function, 0);
    static const char attribute[] = "dereferenceable";
    unsigned kind = LLVMGetEnumAttributeKindForName(attribute, sizeof attribute - 1);
    LLVMAddAttributeAtIndex(function, 1, LLVMCreateEnumAttribute(e->context, kind, sizeof(BlockContext)));
}

static void end_function(Emitter *e) {
    start_at(e, e->allocations);
    LLVMBuildBr(e->builder, LLVMGetNextBasicBlock(e->allocations));
}

static void receive_warp(Emitter *e, Value function) {
    e->warp_index = LLVMGetParam(function, STEP_WARP_INDEX);
    e->warp = LLVMGetParam(function, STEP_WARP);
    e->neighbour = e->part_start = constant(e, 32, 0);
}

/* Returns the lanes that take the step. */
static Value receive_step(Emitter *e, Value step) {
    e->group = LLVMGetParam(step, STEP_GROUP);
    if (LLVMCountParams(step) == STEP_MASK) {
        e->site = load(e, int_type(e, 32), GROUP_FIELD(e, site), REGION_STATE);
        return load(e, int_type(e, 32), GROUP_FIELD(e, mask), REGION_STATE);
    }
    e->neighbour = LLVMGetParam(step, STEP_NEIGHBOUR);
    e->site = LLVMGetParam(step, STEP_SITE);
    e->lockstep.before = LLVMGetParam(step, STEP_BEFORE);
    e->lockstep.after = LLVMGetParam(step, STEP_AFTER);
    if (LLVMCountParams(step) == STEP_PARAMETERS) e->part_start = LLVMGetParam(step, STEP_PART_START);
    return LLVMGetParam(step, STEP_MASK);
}

static void emit_function(Emitter *e, const Function *source, Value function) {
    e->function = source;
    if (!source->is_kernel) e->divergence = analyse_divergence(&e->model, source); /* the kernel came with its own */
    e->registers = xcalloc(source->registers.count, sizeof(Lanes));
    begin_function(e, source, function);
    receive_warp(e, function);
    if (source->is_kernel) {
        e->info.splits = e->divergence.splits;
        e->frame = constant(e, 64, 0);
        emit_body(e, resize(e, receive_step(e, function), e->lanes, false));
    } else {
        e->frame = LLVMGetParam(function, 4);
        e->call_slots = LLVMGetParam(function, 5);
        emit_body(e, LLVMGetParam(function, 3));
    }
    end_function(e);
    divergence_free(&e->divergence);
    free(e->registers);
}

static void emit_step_in_parts(Emitter *e, const Function *kernel, Value step, Value part) {
    add_attribute(e, part, "alwaysinline");
    begin_function(e, kernel, step);
    receive_warp(e, step);
    e->lockstep.before = e->lockstep.after = LLVMConstNull(pointer_type(e));
    emit_parts(e, part, receive_step(e, step));
    end_function(e);
}

static void emit_block_function(Emitter *e, const Function *kernel, Value step) {
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(e->context), (LLVMTypeRef[]){pointer_type(e)}, 1, false);
    add_attribute(e, step, "alwaysinline");
    begin_function(e, kernel, new_function(e, BLOCK_SYMBOL, type, LLVMExternalLinkage));
    emit_lockstep(e, kernel, step);
    end_function(e);
}

static Value step_function(Emitter *e, const char *name, unsigned count) {
    LLVMTypeRef pointer = pointer_type(e), word = int_type(e, 32);
    LLVMTypeRef parameters[] = {pointer, word, pointer, pointer, word, word, word, pointer, pointer, word};
    return new_function(e, name, LLVMFunctionType(LLVMVoidTypeInContext(e->context), parameters, count, false),
                        count == STEP_MASK ? LLVMExternalLinkage : LLVMInternalLinkage);
}

static void export_bytes(Emitter *e, const char *name, const void *bytes, size_t size) {
    Value contents = LLVMConstStringInContext(e->context, size ? bytes : "", (unsigned)size, false);
    Value global = LLVMAddGlobal(e->output, LLVMTypeOf(contents), name);
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetAlignment(global, _Alignof(max_align_t));
}

static uint32_t longest_path(const Function *kernel) {
    uint32_t length = 0;
    FOR_EACH_INST (inst, kernel) {
        if (inst->op == OP_CALL || inst->op == OP_SERVICE) return 0;
        length++;
    }
    return kernel->loops.count ? 0 : length;
}

static bool has_shadows(const Emitter *e, Functions functions) {
    if (!is_optimistic(e->variant)) return guards_some_accesses(e->variant);
    FOR_EACH (each, functions)
        FOR_EACH_INST (inst, *each)
            if (uses_unit(inst) || (inst->op == OP_GUARD && e->module->sites.items[inst->site].spaces != SPACE_LOCAL))
                return true;
    return false;
}

static void emit_module(Emitter *e, Functions functions) {
    const Function *kernel = functions.items[0];
    double flush_gain = 0;
    FOR_EACH (each, functions) mark_normal_doubles(*each);
    FOR_EACH (each, functions) flush_gain += flush_mode_gain(*each);
    e->info.flushes_to_zero = flush_gain > 0;
    e->info.has_shadows = has_shadows(e, functions);
    if (is_optimistic(e->variant))
        FOR_EACH (each, functions) plan_bounds_tests(e->module, *each);
    start_debug_info(e, kernel);
    plan_lockstep(e, kernel);
    Value step = step_function(e, STEP_SYMBOL, e->lockstep.applies ? STEP_PART_START : STEP_MASK);
    Value part = e->lanes < WARP_SIZE ? step_function(e, "part", STEP_PARAMETERS) : step;
    FOR_EACH (each, functions) emit_function(e, *each, (*each)->is_kernel ? part : device_function(e, *each));
    if (part != step) emit_step_in_parts(e, kernel, step, part);
    if (e->lockstep.applies) emit_block_function(e, kernel, step);
    divergence_free(&e->lockstep.block);
    LLVMDIBuilderFinalize(e->debug);
    LLVMDisposeDIBuilder(e->debug);
    if (module_function(e->module, MARK_FUNCTION)) LLVMStripModuleDebugInfo(e->output); /* gdb stops in the twins */

    e->info.frame_bytes = kernel->frame_bytes;
    e->info.longest_path = longest_path(kernel);
    e->info.has_calls = functions.count > 1;
    e->info.site_count = (uint32_t)e->module->sites.count;
    e->info.origin_count = (uint32_t)e->module->origins.count;
    export_bytes(e, INFO_SYMBOL, &e->info, sizeof e->info);
    export_bytes(e, SITES_SYMBOL, e->module->sites.items, e->info.site_count * sizeof(Site));
    export_bytes(e, ORIGINS_SYMBOL, e->module->origins.items, e->info.origin_count * sizeof(Origin));
}

bool compile_kernel(Module *module, Function *kernel, Variant variant, const Target *target, const char *path,
                    Text *error) {
    Functions functions = module_reachable(module, kernel);
    bool succeeded = prepare(module, kernel, variant, error);
    if (succeeded) {
        Emitter e = {.module = module, .variant = variant, .target = target, .context = LLVMContextCreate()};
        e.model =
            (WarpModel){variant.block, .plain = variant.flags & VARIANT_PLAIN, .is_huge = variant.flags & VARIANT_HUGE};
        choose_width(&e, kernel);
        e.run_length = warp_run_length(&e.model);
        e.lanes = warp_lanes(&e.model);
        e.runs = e.lanes / e.run_length;
        e.output = LLVMModuleCreateWithNameInContext(kernel->symbol, e.context);
        e.builder = LLVMCreateBuilderInContext(e.context);
        emit_module(&e, functions);
        succeeded = target_write(target, e.output, path, error);
        LLVMDisposeBuilder(e.builder);
        LLVMDisposeModule(e.output);
        LLVMContextDispose(e.context);
    }
    VEC_FREE(functions);
    return succeeded;
}
