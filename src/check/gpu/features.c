/* features.c - what a kernel does that bears on how it is checked, and on what cannot be. */
#include "check/conflicts.h"
#include "check/gpu/device/layout.h"
#include "check/gpu/guarded_kernel.h"
#include "diag/unchecked.h"
#include "ir/divergence.h"
#include "ir/provenance.h"
#include "options/groups.h"
#include "os/i18n.h"
#include "ptx/parse.h"

#include <string.h>

typedef struct {
    const GuardedKernel *kernel;
    Module *module;
    const Function *function;
    const Provenance *provenance;
    Features *features;
    Text passed;         /* the names of instructions that use memory unseen */
    char *unknown_order; /* a clause that says what orders its threads unseen */
} FeatureScan;

char *short_kernel_name(const char *name) {
    const char *start = name, *end = name + strcspn(name, "<");
    for (const char *at = name; at < end; at++)
        if (*at == ':') start = at + 1;
    return format_string("`%.*s`", (int)(end - start), start);
}

void note_unchecked_in_kernel(const char *name, const char *format) {
    char *quoted = short_kernel_name(name), *message = format_string(format, quoted);
    unchecked_note(name, message);
    free(message);
    free(quoted);
}

static void refuse(FeatureScan *s, const char *format, const char *name) {
    if (!s->features->problem) s->features->problem = format_string(format, name);
}

static void lose_order(FeatureScan *s, const char *format, int length, const char *name) {
    if (!s->unknown_order) s->unknown_order = format_string(format, length, name);
}

static void note_opaque_address(FeatureScan *s, const Inst *inst, Operand address, unsigned effects) {
    Features *features = s->features;
    Provenance pointer = provenance_of(s->provenance, address);
    bool is_alone = !(inst->index & (inst->index - 1));
    bool is_shared = pointer.spaces == SPACE_SHARED || type_bits(s->function->registers.items[address.reg]) == 32 ||
                     (is_alone && inst->named_spaces & SPACE_SHARED);
    OriginSet origins = is_shared ? 0 : origins_of(pointer);
    bool is_anywhere = origins & origin_bit(0);
    if (effects & EFFECT_READS) {
        features->reads |= origins;
        features->reads_anywhere |= is_anywhere;
    }
    if (!(effects & EFFECT_WRITES)) return;
    features->writes |= origins;
    features->writes_anywhere |= is_anywhere;
    features->writes_shared |=
        is_shared || pointer.spaces & SPACE_SHARED || (is_anywhere && !(inst->named_spaces & SPACE_GLOBAL));
}

/* Plain accesses could follow such a pointer, and no guard knows where another block's shared memory is. */
static bool points_into_cluster(const Inst *inst) {
    bool names_cluster = strstr(inst->text, ".shared::cluster");
    return (starts_with(inst->text, "mapa") && !names_cluster) ||
           (starts_with(inst->text, "cvta.shared") && names_cluster);
}

static void note_opaque(FeatureScan *s, const Inst *inst) {
    if (points_into_cluster(inst)) refuse(s, _("which uses %s"), _("pointers to the shared memory of other blocks"));
    Features *features = s->features;
    unsigned effects = inst->effects;
    int length = ptx_family_length(inst);
    features->syncs_grid |= (effects & EFFECT_SYNCS_GRID) != 0;
    if (effects & EFFECT_ORDERS) lose_order(s, _("which uses `%.*s`"), length, inst->text);
    if (!(effects & EFFECTS_ON_MEMORY)) return;
    char *name = format_string("`%.*s`", length, inst->text);
    if (!strstr(text_string(&s->passed), name)) text_printf(&s->passed, "%s%s", s->passed.length ? _(", ") : "", name);
    free(name);
    features->reads_anywhere |= effects & EFFECT_ANYWHERE && effects & EFFECT_READS;
    features->writes_anywhere |= effects & EFFECT_ANYWHERE && effects & EFFECT_WRITES;
    features->writes_shared |= (effects & EFFECT_ORDERS) != 0;
    for (unsigned i = 0; i < MIN(inst->source_count, 32) && !(effects & EFFECT_ANYWHERE); i++) {
        if (!(inst->index >> i & 1)) continue;
        note_opaque_address(s, inst, inst->sources[i], effects);
        effects = EFFECT_READS; /* the destination comes first */
    }
}

static void note_references(FeatureScan *s, const Inst *inst) {
    const LoadedModule *loaded = s->kernel->module;
    const Variable *variable = inst->op == OP_ADDRESS ? &s->module->variables.items[inst->index] : NULL;
    if (variable && variable->space & (SPACE_GLOBAL | SPACE_CONST) && !loaded->variables[inst->index])
        refuse(s, _("which uses `%s` of another file"), variable->symbol);
    if (inst->op == OP_CALL && !s->module->functions.items[inst->index].is_defined)
        refuse(s, _("which uses `%s` of another file"), s->module->functions.items[inst->index].symbol);
    for (unsigned i = 0; i < inst->source_count; i++) {
        uint64_t index = inst->sources[i].bits - FUNCTION_WINDOW;
        if (!inst->sources[i].reg && index < s->module->functions.count && !loaded->functions[index])
            refuse(s, _("which uses a pointer to `%s`"), s->module->functions.items[index].symbol);
    }
}

static bool bears_on_order(const Inst *inst) {
    return inst_is(inst, COLLECTIVE) || inst->op == OP_ACTIVEMASK || inst->op == OP_BARRIER || inst->op == OP_FENCE ||
           (inst->op == OP_ATOM && inst->result_count && inst->results[0]) ||
           (inst_is(inst, ACCESS) && inst->mods & (MOD_VOLATILE | MOD_ATOMIC));
}

static void note_inst(FeatureScan *s, const Inst *inst) {
    Features *features = s->features;
    note_references(s, inst);
    features->looks_up |= inst->op == OP_CALL;
    if (inst->op == OP_OPAQUE) note_opaque(s, inst);
    if (inst->mods & MOD_WAVE) refuse(s, _("which uses %s"), _("wavefronts of 64 lanes"));
    if (inst->op == OP_BARRIER && !is_plain_barrier(inst))
        lose_order(s, _("which uses %.*s"), INT8_MAX, _("barriers for part of a block"));
    if (!s->function->is_kernel && bears_on_order(inst))
        lose_order(s, _("which synchronises in `%.*s`, a function that stays a call"), INT8_MAX, s->function->name);
    features->waits |= inst->op == OP_YIELD && !(s->module->sites.items[inst->site].flags & SITE_ENDS_ALONE);
    features->uses_flags |= inst->op == OP_FENCE;
    features->uses_unassigned |= inst->op == OP_USE && s->module->sites.items[inst->site].op == OP_UNSET;
}

static int compare_sites(const void *left, const void *right, void *sites) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = memcmp((const Site *)sites + a, (const Site *)sites + b, sizeof(Site));
    return order ? order : (a > b) - (a < b);
}

uint32_t *first_alike_sites(const Module *module) {
    size_t count = module->sites.count;
    uint32_t *sorted = xcalloc(count + 1, sizeof *sorted), *first = xcalloc(count + 1, sizeof *first);
    for (uint32_t i = 0; i < count; i++) sorted[i] = i;
    qsort_r(sorted, count, sizeof *sorted, compare_sites, module->sites.items);
    for (size_t i = 0; i < count; i++) {
        const Site *sites = module->sites.items;
        bool repeats = i && memcmp(&sites[sorted[i]], &sites[sorted[i - 1]], sizeof(Site)) == 0;
        first[sorted[i]] = repeats ? first[sorted[i - 1]] : sorted[i];
    }
    free(sorted);
    return first;
}

/* Returns how many classes their access records could need. */
static unsigned note_sites(const Module *module, Features *features) {
    uint32_t *first = first_alike_sites(module);
    unsigned classes = 0;
    for (uint32_t i = 0; i < module->sites.count; i++) {
        const Site *site = &module->sites.items[i];
        if (!site->elements) continue;
        classes += first[i] == i && site->spaces & (SPACE_GLOBAL | SPACE_SHARED) && !(site->flags & SITE_CANNOT_RACE);
        features->stores_results |= site->flags & SITE_STORES_RESULT && site->spaces != SPACE_LOCAL;
        features->looks_up |= origin_bit(site->origin) == origin_bit(0);
        features->talks_to_host |= site_may_talk_to_host(site);
        features->uses_flags |= may_be_flag(site);
        features->observes_atomics |= (site->flags & SITE_OBSERVES) != 0;
    }
    free(first);
    return classes;
}

static void list_unchecked(const FeatureScan *s, const Function *kernel, unsigned classes) {
    Features *features = s->features;
    char *name = short_kernel_name(kernel->name);
    const char *races = _("data races in kernel %s, %s");
    if (s->passed.length) VEC_ADD(features->unchecked, format_string(_("%s in kernel %s"), s->passed.data, name));
    if (features->summary.uses_heap)
        VEC_ADD(features->unchecked, format_string(_("%s in kernel %s"), _("memory from malloc"), name));
    if (s->unknown_order) {
        features->lost_checks = CHECK_RACE | CHECK_SYNC;
        features->waits = true;
        VEC_ADD(features->unchecked,
                format_string(_("data races, barriers and masks in kernel %s, %s"), name, s->unknown_order));
    } else if (classes >= 1 << MAX_CLASS_BITS || (s->kernel->is_library_kernel && orders_by_flags(kernel))) {
        features->lost_checks = CHECK_RACE;
        VEC_ADD(features->unchecked,
                format_string(races, name,
                              classes >= 1 << MAX_CLASS_BITS ? _("which has too many accesses")
                                                             : _("a library's that orders its blocks by flags")));
    }
    if (s->kernel->is_library_kernel) features->lost_checks |= CHECK_SYNC;
    if (s->kernel->is_library_kernel && (features->summary.has_barriers || features->summary.has_collectives))
        VEC_ADD(features->unchecked, _("shared memory, barriers and masks in the kernels of Thrust and CUB"));
    free(name);
}

static bool names_whole_warp(const Inst *inst) {
    enum { SELECTOR = 2 };
    if (inst->sources[0].reg || (uint32_t)inst->sources[0].bits != UINT32_MAX) return false;
    return inst->op != OP_SHFL || inst->mode == MODE_IDX ||
           (!inst->sources[SELECTOR].reg && (uint32_t)inst->sources[SELECTOR].bits < WARP_SIZE);
}

/* So it is in all of Triton's kernels, whose hundreds of shuffles would take the driver long to compile with checks. */
static bool masks_are_sound(const KernelSummary *summary, const Function *function, Dim3 block) {
    if (!summary->has_collectives || summary->makes_calls || summary->reads_activemask) return false;
    Divergence divergence = analyse_divergence(&(WarpModel){.block = block, .is_huge = true}, function);
    bool are_sound = !divergence.splits;
    for (size_t b = 0; b < function->blocks.count; b++) {
        bool has_all = bitset_is_empty(bitset_row(divergence.frontiers, b)) && !bitset_has(divergence.thinned, b);
        FOR_EACH (inst, function->blocks.items[b].insts)
            are_sound &= !inst_is(inst, COLLECTIVE) || (has_all && names_whole_warp(inst));
    }
    divergence_free(&divergence);
    return are_sound;
}

void analyse_features(const GuardedKernel *kernel, PreparedKernel *prepared, Function *function) {
    Module *module = prepared->module;
    Features *features = &prepared->features;
    FeatureScan s = {.kernel = kernel, .module = module, .features = features};
    features->summary = summarise_kernel(module, function);
    features->summary.has_local_arrays &= !kernel->is_library_kernel;
    features->masks_are_sound = masks_are_sound(&features->summary, function, prepared->block);
    Functions reachable = module_reachable(module, function);
    FOR_EACH (each, reachable) {
        Provenance *provenance = trace_provenance(module, *each);
        s.function = *each;
        s.provenance = provenance;
        FOR_EACH_INST (inst, *each) note_inst(&s, inst);
        free(provenance);
    }
    /* Guards would change its answer, and the reconvergence that mends that could hang. */
    if (features->summary.reads_activemask && s.unknown_order)
        refuse(&s, _("%s, and also reads its active lanes"), s.unknown_order);
    list_unchecked(&s, function, note_sites(module, features));
    VEC_FREE(reachable);
    text_free(&s.passed);
    free(s.unknown_order);
}
