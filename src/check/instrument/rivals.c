#include "check/instrument/rivals.h"

#include "ir/provenance.h"

typedef struct {
    OriginSet restricted, dynamic_shared, stored;
    bool passes_signals; /* so that any store may come before another thread's load */
} Names;

static Names names_of(const Module *module, const Function *function) {
    Names names = {0};
    FOR_EACH (note, function->notes)
        if (note->is_restricted) names.restricted |= origin_bit(origin_find(module, ORIGIN_ARGUMENT, note->offset));
    for (uint32_t i = 1; i < module->origins.count; i++)
        if (origin_space(module, i) == SPACE_SHARED &&
            module->variables.items[module->origins.items[i].index].is_extern)
            names.dynamic_shared |= origin_bit(i);
    names.restricted &= ~origin_bit(0);
    names.dynamic_shared &= ~origin_bit(0);
    FOR_EACH_INST (inst, function) {
        if (inst_is(inst, ACCESS) && inst->site && inst->op != OP_LD)
            names.stored |= module->sites.items[inst->site].origins;
        names.passes_signals |= inst->op == OP_FENCE || inst->op == OP_YIELD ||
                                inst->mods & (MOD_ACQUIRE | MOD_RELEASE) ||
                                (inst->op == OP_BARRIER && !is_plain_barrier(inst));
    }
    return names;
}

static OriginSet rivals_of(const Names *names, const Inst *load, OriginSet own, OriginSet stored) {
    stored &= ~origin_bit(0);
    if (load->is_read_only && load->spaces & SPACE_GLOBAL) return stored & ~names->dynamic_shared;
    if (!(own & ~names->restricted)) return load->mods & (MOD_VOLATILE | MOD_ATOMIC) ? 0 : stored & ~own;
    return !(own & ~names->dynamic_shared) && !(own & (own - 1)) && own & stored ? stored & names->dynamic_shared & ~own
                                                                                 : 0;
}

/* Sets only grow, so the loop ends. */
void mark_rivals(Module *module, const Function *function) {
    Names names = names_of(module, function);
    if (!names.stored) return;
    OriginSet *stored_before = xcalloc(function->blocks.count, sizeof *stored_before);
    stored_before[0] = names.passes_signals ? names.stored : 0;
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH (block, function->blocks) {
            OriginSet stored = stored_before[block - function->blocks.items];
            FOR_EACH (inst, block->insts) {
                if (!inst_is(inst, ACCESS) || !inst->site) continue;
                Site *site = &module->sites.items[inst->site];
                if (inst->op != OP_LD) {
                    stored |= site->origins;
                } else if (!(site->flags & SITE_IS_LIBRARYS) && /* Thrust works in place through the read-only path */
                           (site->rivals = rivals_of(&names, inst, site->origins, stored))) {
                    site->is_read_only = inst->is_read_only;
                }
            }
            for (const uint32_t *next = block->next; next < block->next + block->next_count; next++) {
                grew |= stored & ~stored_before[*next] && function->blocks.items + *next <= block;
                stored_before[*next] |= stored;
            }
        }
    }
    free(stored_before);
}
