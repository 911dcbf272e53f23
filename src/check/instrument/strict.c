/* strict.c - finds the accesses that --strict applies to, and those that a spin lock guards.
 * A run shows a missing fence only in a thread that takes the lock after another. The code shows it in the first too.
 */
#include "check/instrument/look_back.h"

typedef struct {
    const Inst *unlock;
    VEC(const Inst *) held; /* the accesses since the lock was taken */
    bool needs_device_scope;
} Lock;

static bool stores_constant(const Inst *inst) {
    bool stores = inst->op == OP_ST || (inst->op == OP_ATOM && inst->mode == MODE_EXCH);
    return stores && access_elements(inst) == 1 && !inst->sources[1].reg;
}

/* Only if the release puts back what the taking waited for could another thread have been first. */
static bool takes_lock(const Search *s, const Inst *inst) {
    const Inst *unlock = ((const Lock *)s->context)->unlock;
    if (inst->op != OP_ATOM || !(inst->mods & MOD_POLLS) || inst->sources[1].reg) return false;
    bool is_free_value = inst->sources[1].bits == unlock->sources[1].bits;
    return (inst->mode == MODE_CAS ? is_free_value : inst->mode == MODE_EXCH && !is_free_value) &&
           access_same_bytes(s->definitions, inst, unlock);
}

static Sighting look_for_taking(Search *s, const Inst *inst) {
    if (takes_lock(s, inst)) return FOUND;
    if (inst->op == OP_BARRIER || (inst_is(inst, ACCESS) && inst->op != OP_LD && same_bytes(s, inst))) return RULED_OUT;
    if (inst_is(inst, ACCESS) && inst->site) VEC_ADD(((Lock *)s->context)->held, inst);
    return LOOK_FURTHER;
}

static Sighting look_for_unfenced_taking(Search *s, const Inst *inst) {
    bool falls_short = ((const Lock *)s->context)->needs_device_scope && inst->mods & MOD_BLOCK_SCOPE;
    if (inst->op == OP_CALL || ((inst->op == OP_FENCE || inst->mods & MOD_ACQUIRE) && !falls_short)) return RULED_OUT;
    return takes_lock(s, inst) ? FOUND : LOOK_FURTHER;
}

static bool is_held(const Lock *lock, const Inst *inst) {
    FOR_EACH (held, lock->held)
        if (*held == inst) return true;
    return false;
}

static void mark_held(Search *s, Lock *lock) {
    const Function *function = s->in->function;
    for (uint32_t b = 0; b < function->blocks.count; b++) {
        FOR_EACH (inst, function->blocks.items[b].insts) {
            Site *site = inst->site && is_held(lock, inst) ? &s->in->module->sites.items[inst->site] : NULL;
            if (!site || !site->strict) continue;
            site->strict |= STRICT_HOLDS_LOCK;
            lock->needs_device_scope = false;
            if (always_follows(s, b, inst, look_for_unfenced_taking)) site->strict |= STRICT_NO_FENCE;
            lock->needs_device_scope = true;
            if (always_follows(s, b, inst, look_for_unfenced_taking)) site->strict |= STRICT_NO_DEVICE_FENCE;
        }
    }
}

void mark_strict_accesses(Search *s) {
    Module *module = s->in->module;
    const Function *function = s->in->function;
    FOR_EACH_INST (inst, function)
        if (inst_is(inst, ACCESS) && inst->site && !(module->sites.items[inst->site].flags & SITE_IS_LIBRARYS))
            module->sites.items[inst->site].strict = STRICT_APPLIES;
    Lock lock = {0};
    s->context = &lock;
    FOR_EACH (block, function->blocks) {
        uint32_t b = (uint32_t)(block - function->blocks.items);
        FOR_EACH (inst, block->insts) {
            lock.unlock = inst;
            lock.held.count = 0;
            if (stores_constant(inst) && always_follows(s, b, inst, look_for_taking)) mark_held(s, &lock);
        }
    }
    s->context = NULL;
    VEC_FREE(lock.held);
}
