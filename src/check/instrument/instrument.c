#include "check/instrument/instrumenter.h"

#include "check/instrument/rivals.h"
#include "ir/passes.h"
#include "ir/units.h"
#include "options/groups.h"

static void note_origins(Module *module, Provenance address, const Inst *access) {
    uint64_t origins = address.origins ? address.origins : 1;
    for (size_t i = 0; i < module->origins.count; i++) {
        if (address.points == POINTS_INTO ? i != address.origin : i >= 64 || !(origins >> i & 1)) continue;
        module->origins.items[i].is_read |= access->op != OP_ST;
        module->origins.items[i].is_written |= access->op != OP_LD;
    }
}

/* Not one that takes a lock, or that only watches, as atomicAdd(flag, 0) does. */
static bool accumulates(const Inst *atomic) {
    bool changes_nothing =
        (atomic->mode == MODE_ADD || atomic->mode == MODE_OR) && !atomic->sources[1].reg && !atomic->sources[1].bits;
    return atomic->mode != MODE_CAS && atomic->mode != MODE_EXCH && !changes_nothing && !(atomic->mods & MOD_POLLS);
}

static void number_access(Instrumenter *in, Inst *access) {
    Provenance address = provenance_of(in->provenance, access->sources[0]);
    bool passes_taint = in->tracks_taint && access->spaces == SPACE_LOCAL;
    if (!passes_taint && access_is_compilers_own(in->module, access, address)) return;
    access->site = module_add_site(in->module,
                                   access->op == OP_LD   ? SITE_LOAD
                                   : access->op == OP_ST ? SITE_STORE
                                                         : SITE_ATOMIC,
                                   access);
    Site *site = &VEC_LAST(in->module->sites);
    site->elements = access_elements(access);
    site->bytes = access_bytes(access);
    site->origin = address.origin;
    site->origins = origins_of(address);
    site->flags |= proved_site_flags(site->origins, in->proved, in->partly);
    if (address.points == POINTS_ANYWHERE || in->module->origins.items[address.origin].kind == ORIGIN_LOCAL)
        site->flags |= SITE_HAS_ANCHOR;
    if (access->op == OP_ATOM && access->result_count && (access->results[0] || access->mods & MOD_MBARRIER))
        site->flags |= SITE_OBSERVES;
    if (access->op == OP_ATOM && accumulates(access)) site->flags |= SITE_ACCUMULATES;
    if (access->op == OP_ST && site->elements == 1 && !access->sources[1].reg) site->flags |= SITE_STORES_CONSTANT;
    if (access->op == OP_LD && access->mods & MOD_POLLS) site->flags |= SITE_POLLS;
    unsigned stored = 0;
    for (unsigned i = 1; i < access->source_count; i++) stored |= in->possible_taint[access->sources[i].reg];
    if (stored & MAY_BE_NONFINITE && !(in->follows & FOLLOW_NONFINITE)) site->flags |= SITE_STORES_RESULT;
    site->flags |= (stored & MAY_HOLD_F16 ? SITE_STORES_F16 : 0) | (stored & MAY_HOLD_BF16 ? SITE_STORES_BF16 : 0);
    if (type_bits(access->type) == 64 && (access->type == TY_F64 || !(stored & MAY_BE_NARROW)))
        site->flags |= SITE_STORES_DOUBLES;
    if (access->spaces & SPACE_GLOBAL) note_origins(in->module, address, access);
}

static Operand traced_taint(const Instrumenter *in, Operand value) {
    return in->tracks_taint ? taint_of(in, value) : immediate(0);
}

static void append_guarded(Instrumenter *in, Builder *builder, Inst access) {
    Module *module = in->module;
    Operand address = access.sources[0];
    if (access.op == OP_ATOM && in->tracks_taint)
        for (unsigned i = 1; i < access.source_count; i++) use_operand(in, builder, &access, access.sources[i]);
    Operand anchor = module->sites.items[access.site].flags & SITE_HAS_ANCHOR ? anchor_of(in, builder, address)
                                                                              : immediate(ANCHOR_NONE);
    Operand allowed =
        BUILD(builder, ((Inst){.op = OP_GUARD, .site = access.site}), address, anchor, traced_taint(in, address));
    Inst *guard = &VEC_LAST(*builder->insts);
    for (unsigned i = 1; i <= access_elements(&access) && access.op != OP_LD; i++) {
        inst_add_source(module, guard, access.sources[i]);
        inst_add_source(module, guard, traced_taint(in, access.sources[i]));
    }
    bool gives_taints = in->tracks_taint || may_load_unwritten(in, &access);
    for (unsigned i = 0; i < access.result_count && gives_taints; i++)
        inst_add_result(module, guard, in->taints[access.results[i]]);
    inst_add_source(module, &access, allowed);
    access.mods |= MOD_GUARDED;
    VEC_ADD(*builder->insts, access);
    if (!gives_taints) set_taint(in, builder, &access, immediate(0));
}

static bool needs_guard(const Instrumenter *in, const Inst *access) {
    if (!access->site) return false;
    unsigned flags = in->module->sites.items[access->site].flags;
    bool may_be_tainted = flags & SITE_STORES_RESULT;
    for (unsigned i = 1; i < access->source_count && in->tracks_taint; i++)
        may_be_tainted |= in->possible_taint[access->sources[i].reg] & MAY_BE_UNDEFINED;
    return !(flags & SITE_IS_PROVED) || (in->guards_values && may_be_tainted);
}

static void append_unguarded(const Instrumenter *in, Builder *builder, Inst access) {
    VEC_ADD(*builder->insts, access);
    set_taint(in, builder, &access, immediate(0));
}

/* A store's values come after its guard, since that marks its bytes as written. */
static void append_access(Instrumenter *in, Builder *builder, const Inst *access) {
    bool is_followed = in->follows;
    for (unsigned i = 0; is_followed && i < (access->op == OP_ATOM ? access->source_count : 1); i++)
        use_operand(in, builder, access, access->sources[i]);
    if (is_followed && access->op == OP_ATOM && in->follows & FOLLOW_NONFINITE)
        judge_stored_values(in, builder, access);
    Swap swap = note_swap(in, builder, access);
    if (needs_guard(in, access))
        append_guarded(in, builder, *access);
    else
        append_unguarded(in, builder, *access);
    judge_swap(builder, access, swap);
    if (is_followed && access->op == OP_ST) judge_stored_values(in, builder, access);
}

static void instrument_inst(Builder *builder, Inst *inst, void *context) {
    Instrumenter *in = context;
    if (inst == in->function->blocks.items[0].insts.items) anchor_parameters(in, builder);
    const Block *block = &in->function->blocks.items[in->block];
    if (inst == block->insts.items) begin_block_of_choices(in, builder);
    if (inst_is(inst, ACCESS))
        append_access(in, builder, inst);
    else if (inst->op == OP_BRANCH && note_choice(in, builder, inst))
        VEC_ADD(*builder->insts, *inst);
    else
        append_with_taint(in, builder, *inst);
    update_anchors(in, builder, inst);
    in->block += inst == block_end(block);
}

void describe_accesses(Module *module, Function *function) {
    Instrumenter in = {.module = module, .function = function, .provenance = trace_provenance(module, function)};
    in.possible_taint = xcalloc(function->registers.count, 1);
    FOR_EACH_INST (inst, function)
        if (inst_is(inst, ACCESS)) number_access(&in, inst);
    mark_race_exemptions(&in);
    free(in.possible_taint);
    free(in.provenance);
}

void instrument(Module *module, Function *function, const PassOptions *options) {
    Instrumenter in = {.module = module,
                       .function = function,
                       .checks = options->checks,
                       .tracks_taint = options->tracks_taint,
                       .follows = options->tracks_taint ? 0 : options->follows & ~(unsigned)FOLLOW_HAZARDS,
                       .guards_values = options->consumer == FOR_GPU,
                       .proved = options->proved,
                       .partly = options->partly};
    size_t count = function->first_check_register = (Reg)function->registers.count;
    in.provenance = trace_provenance(module, function);
    in.anchors = xcalloc(count, sizeof(Reg));
    in.taints = xcalloc(count, sizeof(Reg));
    in.possible_taint = xcalloc(count, 1);
    in.feeds_address = xcalloc(count, sizeof(bool));
    in.copies = xcalloc(count, sizeof(Reg));
    in.roles = xcalloc(count, 1);
    in.is_logarithms_failure = xcalloc(count, sizeof(bool));
    in.local_arrays = xcalloc(module->local_arrays.count, sizeof(Reg));
    find_choices(&in);
    find_possible_taint(&in);
    for (Reg reg = 1; reg < count; reg++) {
        if (in.provenance[reg].points == POINTS_ANYWHERE) in.anchors[reg] = function_new_reg(function, TY_U64);
        if (in.possible_taint[reg] & in.followed) in.taints[reg] = function_new_reg(function, TY_U32);
    }
    FOR_EACH_INST (inst, function) {
        if (inst_is(inst, ACCESS)) number_access(&in, inst);
        if (uses_unit(inst)) describe_unit_accesses(module, inst);
        if (inst->op == OP_FENCE) inst->site = module_add_site(module, SITE_OTHER, inst);
        if (inst->op == OP_LOCAL) in.local_arrays[inst->index] = inst->results[0];
    }
    mark_race_exemptions(&in);
    mark_unconditional_accesses(&in);
    mark_rivals(module, function);
    function_rewrite(module, function, instrument_inst, &in);
    if (options->consumer == FOR_GPU || options->tracks_taint || options->follows & FOLLOW_HAZARDS)
        follow_hazards(&in, count);
    if (options->consumer == FOR_GPU && options->checks & CHECK_INIT) follow_unassigned(&in);
    remove_dead_code(function);
    FOR_EACH (choice, in.choices) VEC_FREE(choice->chosen);
    VEC_FREE(in.choices);
    void *tables[] = {
        in.provenance,   in.anchors, in.taints, in.possible_taint, in.feeds_address, in.roles, in.is_logarithms_failure,
        in.local_arrays, in.copies};
    for (size_t i = 0; i < COUNT_OF(tables); i++) free(tables[i]);
}
