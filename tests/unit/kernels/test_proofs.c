/* Seeded random kernels. Whatever a proof says of one must hold when each of its threads is run here, one by one. */
#include "fixture.h"

#include "check/prove/proof.h"
#include "check/prove/ranges.h"
#include "ir/provenance.h"
#include "options/groups.h"
#include "ptx/parse.h"

#include <stdio.h>
#include <string.h>

enum { CASES = 4000, MAX_STEPS = 64, SHARED_WORDS = 256, MAX_WORDS = 8192 };
/* The registers, as they start. */
enum { COUNT, X, Y, BLOCK_X, BLOCK_Y, IN_BLOCK, IN_GRID, SPARE };
enum { TURNS = SPARE + 4, ROUNDS, REGISTERS }; /* the last counts a loop around all steps */
enum { GLOBAL, SHARED, ALIAS };                /* the last is a second pointer to the global buffer */

// clang-format off
#define ARITHMETIC(F) /* sums are the commonest */                                                                     \
    F("add.s32", a + b) F("add.s32", a + b) F("sub.s32", a - b) F("mul.lo.s32", (a) * (b)) F("mov.b32", a)             \
    F("and.b32", (a) & (b)) F("or.b32", a | b) F("xor.b32", a ^ b) F("shl.b32", b < 32 ? a << b : 0)                   \
    F("shr.u32", b < 32 ? a >> b : 0) F("shr.s32", (uint32_t)((int32_t)a >> MIN(b, 31))) F("min.u32", MIN(a, b))       \
    F("max.s32", (uint32_t)MAX((int32_t)a, (int32_t)b)) F("div.u32", b ? a / b : UINT32_MAX)                           \
    F("rem.u32", b ? a % b : a) F("div.s32", (int32_t)b > 0 ? (uint32_t)((int32_t)a / (int32_t)b) : 0)                 \
    F("not.b32", ~a) F("rem.s32", (int32_t)b > 0 ? (uint32_t)((int32_t)a % (int32_t)b) : 0)
#define TESTS(F)                                                                                                       \
    F("lt.s32", (int32_t)a < (int32_t)b) F("lt.u32", a < b) F("ge.s32", (int32_t)a >= (int32_t)b) F("eq.u32", a == b)  \
    F("ne.u32", a != b) F("gt.u32", a > b) F("le.s32", (int32_t)a <= (int32_t)b)
// clang-format on
#define AS_NAME(name, meaning) name,
#define AS_VALUE(name, meaning) (meaning),
static const char *const arithmetic_names[] = {ARITHMETIC(AS_NAME)}, *const test_names[] = {TESTS(AS_NAME)};

typedef enum { COMPUTE, SELECT, LOAD, STORE, ATOMIC, BARRIER, JUMP, SKIP_IF, RETURN_IF, REPEAT_IF } Action;

typedef struct {
    Action action;
    unsigned variety; /* a row of either table, or the space */
    unsigned to, a, b;
    bool has_constant;
    uint32_t constant;
    unsigned target; /* the step that it jumps to */
    unsigned field;  /* the word of a record that it accesses */
} Step;

typedef struct {
    Step steps[MAX_STEPS];
    unsigned length;
    Dim3 grid, block;
    uint32_t count, words, turns, rounds, record;
    int32_t alias; /* the word that it points to, which may be outside the buffer */
    bool is_written, has_alias, skips_loops;
    bool mixes_pointers; /* one register holds all its addresses, so that each could come from any origin */
} Case;

typedef struct {
    Action action;
    uint32_t block, thread, phase, value;
    int32_t previous; /* to the same word */
    bool is_guarded;  /* whatever is proved of the buffer */
} Access;

typedef struct {
    VEC(Access) accesses;
    int32_t latest[2][MAX_WORDS];
    bool is_outside[2], races[2], reads_unwritten[2];
    bool loads_differ[2]; /* even from one word between two barriers, since there is a race */
} History;

static uint64_t seed;
static Allocation buffer = {.id = 1, .base = 1ULL << 40};

Allocation *allocation_find(uint64_t address) { return address - buffer.base <= buffer.size ? &buffer : NULL; }

bool allocation_is_freed(const Allocation *allocation) { return allocation != &buffer; }

static uint32_t below(uint32_t limit) {
    seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(seed >> 33) % limit;
}
#define PICK(...) ((uint32_t[]){__VA_ARGS__}[below(sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))])

static Step random_step(const Case *c, Action action) {
    unsigned variety = below(action == COMPUTE ? COUNT_OF(arithmetic_names) : COUNT_OF(test_names));
    Step step = {action,
                 variety,
                 SPARE + below(TURNS - SPARE),
                 below(REGISTERS),
                 below(REGISTERS),
                 below(3),
                 PICK(0, 1, 1, 2, 3, 4, 5, 7, 8, 15, 16, 31, 32, 64, 96, 255, 256, UINT32_MAX, (uint32_t)-16),
                 0,
                 below(c->record)};
    if (below(2)) step.a = IN_GRID + below(REGISTERS - IN_GRID);
    if (action == COMPUTE && strstr(arithmetic_names[variety], ".s32") && strchr("dr", arithmetic_names[variety][0])) {
        step.has_constant = true; /* signed division is defined here only for a positive divisor */
        step.constant = PICK(2, 3, 16, 64, 128);
    }
    if (action >= LOAD && action <= ATOMIC) {
        step.variety = below(c->has_alias ? 3 : 2);
        if (below(2)) step.a = step.variety == SHARED ? IN_BLOCK : IN_GRID;
        if (step.has_constant) step.constant = PICK(1, 1, 2);
    }
    if (action == COMPUTE && !below(4)) { /* an induction variable, if it is in a loop */
        step = (Step){COMPUTE, 0, step.to, step.to, COUNT, below(4), .constant = PICK(1, 1, 32, 64, UINT32_MAX)};
    }
    if (action == REPEAT_IF && below(2)) /* all threads take every turn: count < INT32_MAX */
        step = (Step){REPEAT_IF, .a = COUNT, .has_constant = true, .constant = INT32_MAX};
    return step;
}

/* It does much as the steps after `test` do. */
static void add_else(Case *c, unsigned test) {
    unsigned jump = c->length++;
    for (unsigned i = test + 1; i < jump; i++)
        c->steps[c->length++] = below(4) ? c->steps[i] : random_step(c, c->steps[i].action);
    c->steps[jump] = (Step){JUMP, .target = c->length};
    c->steps[test].target = jump + 1;
}

static Case random_case(void) {
    Case c = {.grid = {PICK(1, 2, 5, 8, 12, 33), PICK(1, 1, 3), 1}, .block = {PICK(1, 8, 16, 32), PICK(1, 2), 1}};
    uint32_t threads = (uint32_t)(dim3_volume(c.grid) * dim3_volume(c.block));
    c.count = PICK(threads, threads - below(threads), 16, 64);
    c.record = PICK(1, 1, 1, 2, 3);
    c.words = c.record * PICK(c.count, threads, threads + 1, MAX_WORDS, MAX_WORDS);
    c.words = MIN(c.words, MAX_WORDS / c.record * c.record);
    c.is_written = below(4);
    c.has_alias = below(2);
    c.alias = (int32_t)PICK(0, 0, 1, (uint32_t)-1, (uint32_t)-16, threads, c.words, c.words + 1);
    c.skips_loops = below(2);
    c.mixes_pointers = !below(4);
    c.turns = PICK(1, 2, 3, 6, 9, 14);
    c.rounds = PICK(1, 1, 1, 2, 7);
    if (below(2)) c.steps[c.length++] = (Step){STORE, SHARED, .a = IN_BLOCK, .b = IN_GRID};
    for (unsigned parts = 1 + below(4); parts--;) {
        unsigned start = c.length;
        Action frame = PICK(COMPUTE, COMPUTE, SKIP_IF, SKIP_IF, RETURN_IF, REPEAT_IF, REPEAT_IF, BARRIER);
        if (frame != REPEAT_IF) c.steps[c.length++] = random_step(&c, frame);
        for (unsigned n = 1 + below(3); n--;) {
            c.steps[c.length++] =
                random_step(&c, PICK(COMPUTE, COMPUTE, COMPUTE, SELECT, LOAD, LOAD, STORE, STORE, ATOMIC));
            if (frame == REPEAT_IF && !below(3))
                c.steps[c.length++] = random_step(&c, PICK(BARRIER, BARRIER, RETURN_IF));
        }
        if (frame == REPEAT_IF) c.steps[c.length++] = random_step(&c, frame);
        c.steps[frame == REPEAT_IF ? c.length - 1 : start].target = frame == REPEAT_IF ? start : c.length;
        if (frame == SKIP_IF && below(2)) add_else(&c, start);
    }
    return c;
}

static void write_step(Text *ptx, const Case *c, const Step *s) {
    char *b = s->has_constant ? format_string("%u", s->constant) : format_string("%%r%u", s->b);
    const char *space = s->variety == SHARED ? "shared" : "global";
    if (s->action == SELECT || s->action >= SKIP_IF)
        text_printf(ptx, "setp.%s %%p0, %%r%u, %s; ", test_names[s->variety], s->a, b);
    unsigned pointer = c->mixes_pointers ? 5 : 5 + s->variety;
    if (s->action >= LOAD && s->action <= ATOMIC)
        text_printf(ptx, "mul.wide.s32 %%rd4, %%r%u, %u; add.s64 %%rd4, %%rd4, %u; add.s64 %%rd%u, %%rd%u, %%rd4; ",
                    s->a, 4 * c->record, 4 * s->field, pointer, s->variety);
    bool is_unary = s->action == COMPUTE && (starts_with(arithmetic_names[s->variety], "mov") ||
                                             starts_with(arithmetic_names[s->variety], "not"));
    switch (s->action) {
    case COMPUTE:
        text_printf(ptx, "%s %%r%u, %%r%u%s%s;", arithmetic_names[s->variety], s->to, s->a, is_unary ? "" : ", ",
                    is_unary ? "" : b);
        break;
    case SELECT: text_printf(ptx, "selp.b32 %%r%u, %%r%u, %%r%u, %%p0;", s->to, s->a, s->b); break;
    case LOAD: text_printf(ptx, "ld.%s.u32 %%r%u, [%%rd%u];", space, s->to, pointer); break;
    case STORE: text_printf(ptx, "st.%s.u32 [%%rd%u], %s;", space, pointer, b); break;
    case ATOMIC: text_printf(ptx, "atom.%s.add.u32 %%r15, [%%rd%u], 1;", space, pointer); break;
    case BARRIER: text_printf(ptx, "bar.sync 0;"); break;
    case JUMP: text_printf(ptx, "bra step%u;", s->target); break;
    case SKIP_IF: text_printf(ptx, "@%%p0 bra step%u;", s->target); break;
    case RETURN_IF: text_printf(ptx, "@%%p0 ret;"); break;
    case REPEAT_IF:
        text_printf(
            ptx, "add.s32 %%r11, %%r11, 1; setp.le.u32 %%p1, %%r11, %u; and.pred %%p0, %%p0, %%p1; @%%p0 bra step%u;",
            c->turns, s->target);
    }
    free(b);
}

static char *case_text(const Case *c) {
    Text body = {0};
    text_printf(&body,
                "mov.u32 %%r2, %%tid.y; mov.u32 %%r3, %%ctaid.x; mov.u32 %%r4, %%ctaid.y; mov.u64 %%rd1, tile;\n"
                "mad.lo.s32 %%r5, %%r2, %u, %%r1; mad.lo.s32 %%r13, %%r4, %u, %%r3; mad.lo.s32 %%r6, %%r13, %u, %%r5;\n"
                "mov.u32 %%r7, %%r6; mov.u32 %%r8, %%r6; mov.u32 %%r9, %%r5; mov.u32 %%r10, %%r5; mov.u32 %%r11, 0;\n"
                "ld.param.u64 %%rd2, [other]; mov.u32 %%r12, 0;\nround: mov.u32 %%r11, 0;",
                c->block.x, c->grid.x, c->block.x * c->block.y);
    for (unsigned i = 0; i <= c->length; i++) {
        text_printf(&body, "\nstep%u: ", i);
        if (i < c->length) write_step(&body, c, &c->steps[i]);
    }
    if (c->rounds > 1)
        text_printf(&body, "add.s32 %%r12, %%r12, 1; setp.lt.u32 %%p1, %%r12, %u; @%%p1 bra round;", c->rounds);
    char *text = kernel_text(text_string(&body));
    text_free(&body);
    return text;
}

static void record(History *h, const Case *c, unsigned space, uint64_t word, Access access) {
    if (word >= (space == SHARED ? SHARED_WORDS : c->words)) {
        h->is_outside[space] |= !access.is_guarded;
        return;
    }
    access.previous = h->latest[space][word];
    h->latest[space][word] = (int32_t)h->accesses.count;
    VEC_ADD(h->accesses, access);
}

/* A proof must hold for any. */
static uint32_t loaded_value(const History *h, unsigned space, uint64_t word, const Access *load) {
    seed =
        (word * 8191 + load->block * 131 + load->phase + (h->loads_differ[space] ? seed : 0)) * 0x9e3779b97f4a7c15ULL;
    return PICK(0, 1, below(300), below(1 << 30) * 4 + 3);
}

static void run_thread(History *h, const Case *c, uint32_t block, uint32_t thread) {
    uint32_t own = block * c->block.x * c->block.y + thread, phase = 0;
    uint32_t r[REGISTERS] = {c->count,
                             thread % c->block.x,
                             thread / c->block.x,
                             block % c->grid.x,
                             block / c->grid.x,
                             thread,
                             own,
                             own,
                             own,
                             thread,
                             thread};
    for (unsigned next = 0; next < c->length || ++r[ROUNDS] < c->rounds;) {
        if (next == c->length) next = r[TURNS] = 0;
        const Step *s = &c->steps[next++];
        uint32_t a = r[s->a], b = s->has_constant ? s->constant : r[s->b];
        uint32_t values[] = {ARITHMETIC(AS_VALUE)};
        bool tests[] = {TESTS(AS_VALUE)}, holds = s->action != COMPUTE && tests[s->variety];
        bool is_aliased = s->variety == ALIAS;
        Access access = {s->action, block, thread, phase, b, .is_guarded = is_aliased && (uint32_t)c->alias > c->words};
        unsigned space = is_aliased ? GLOBAL : s->variety;
        uint64_t word = (uint64_t)((int64_t)(int32_t)a * c->record + s->field + (is_aliased ? c->alias : 0));
        if (s->action >= LOAD && s->action <= ATOMIC) record(h, c, space, word, access);
        if (s->action == COMPUTE) r[s->to] = values[s->variety];
        if (s->action == SELECT) r[s->to] = holds ? a : r[s->b];
        if (s->action == LOAD) r[s->to] = loaded_value(h, space, word, &access);
        phase += s->action == BARRIER;
        if (s->action == RETURN_IF && holds) return;
        if (s->action == REPEAT_IF && ++r[TURNS] > c->turns) continue;
        if (s->action == JUMP || (s->action >= SKIP_IF && holds)) next = s->target;
    }
}

/* Whether each load and atomic comes after a store. */
static bool is_defined(const History *h, int32_t latest) {
    for (int32_t i = latest; i >= 0; i = h->accesses.items[i].previous) {
        const Access *a = &h->accesses.items[i];
        bool follows_store = a->action == STORE || a->is_guarded;
        for (int32_t j = latest; j >= 0 && !follows_store; j = h->accesses.items[j].previous) {
            const Access *b = &h->accesses.items[j];
            follows_store = b->action == STORE && a->block == b->block &&
                            (b->phase < a->phase || (a->thread == b->thread && j < i));
        }
        if (!follows_store) return false;
    }
    return true;
}

static bool have_race(const Access *a, const Access *b) {
    bool are_ordered = a->block == b->block && (a->thread == b->thread || a->phase != b->phase);
    return !are_ordered && (a->action != b->action || (a->action == STORE && a->value != b->value));
}

static void judge_word(History *h, unsigned space, uint32_t word, bool was_written) {
    int32_t latest = h->latest[space][word];
    bool are_alike = true;
    h->reads_unwritten[space] = h->reads_unwritten[space] || !(was_written || is_defined(h, latest));
    for (int32_t i = latest; i >= 0; i = h->accesses.items[i].previous) {
        const Access *a = &h->accesses.items[i], *b = &h->accesses.items[latest];
        are_alike &= a->action == b->action && (a->action != STORE || a->value == b->value);
    }
    for (int32_t i = latest; i >= 0 && !are_alike && !h->races[space]; i = h->accesses.items[i].previous)
        for (int32_t j = i; j >= 0; j = h->accesses.items[j].previous)
            h->races[space] |= have_race(&h->accesses.items[i], &h->accesses.items[j]);
}

static void run_case(History *h, const Case *c) {
    *h = (History){.accesses = {h->accesses.items, 0, h->accesses.capacity},
                   .loads_differ = {h->races[GLOBAL], h->races[SHARED]}};
    memset(h->latest[GLOBAL], 0xff, sizeof h->latest[GLOBAL]);
    for (uint32_t block = 0; block < dim3_volume(c->grid); block++) {
        memset(h->latest[SHARED], 0xff, SHARED_WORDS * sizeof(int32_t));
        for (uint32_t thread = 0; thread < dim3_volume(c->block); thread++) run_thread(h, c, block, thread);
        for (uint32_t word = 0; word < SHARED_WORDS; word++) judge_word(h, SHARED, word, false);
    }
    for (uint32_t word = 0; word < c->words; word++) judge_word(h, GLOBAL, word, c->is_written);
}

static bool lists_word(const ByteRanges *ranges, uint64_t word) {
    return ranges_overlap(ranges, &(ByteRanges){&(ByteRange){4 * word, 4 * word + 4}, 1, 1});
}

static bool holds_word(const StridedSet *set, uint64_t word) {
    ByteRange next = strided_set_next(set, 4 * word);
    return next.end && next.begin == 4 * word;
}

static bool has_footprint(const History *h, const Case *c, const ProvedBuffer *use, bool is_concurrent) {
    for (uint32_t word = 0; word < c->words; word++) {
        unsigned actions = 0;
        for (int32_t i = h->latest[GLOBAL][word]; i >= 0; i = h->accesses.items[i].previous)
            actions |= 1U << h->accesses.items[i].action;
        if (actions & 1U << STORE) actions = 1U << STORE;
        bool is_excused = use->may_store_more && c->is_written && !is_concurrent;
        if (!c->is_written && lists_word(&use->written, word) != holds_word(&use->all_written, word)) return false;
        if ((holds_word(&use->all_written, word) ? actions != 1U << STORE : actions == 1U << STORE && !is_excused) ||
            (holds_word(&use->all_updated, word) ? !(actions >> ATOMIC & 1) : actions >> ATOMIC & 1 && !is_excused) ||
            (is_concurrent && holds_word(&use->all_read, word) != (actions >> LOAD & 1)))
            return false;
    }
    return true;
}

/* Whether another attempt starts as this one did, or can tell no difference. */
static bool can_run_again(const History *h, const Case *c, const ProvedBuffer *use) {
    for (uint32_t word = 0; word < c->words; word++) {
        bool is_changed = false;
        for (int32_t i = h->latest[GLOBAL][word]; i >= 0; i = h->accesses.items[i].previous)
            is_changed |= h->accesses.items[i].action != LOAD;
        bool is_listed = lists_word(&use->changed, word);
        bool is_overwritten = holds_word(&use->all_written, word) && is_defined(h, h->latest[GLOBAL][word]);
        if (is_changed ? !(use->needs_restoring ? is_listed : is_overwritten) : is_listed && !use->has_gaps)
            return false;
    }
    return true;
}

static const Proof *prove_case(const Case *c, const Module *module, bool is_concurrent, Prover **prover) {
    static const uint32_t shared_offsets[4];
    struct {
        uint64_t data;
        uint32_t count;
        uint64_t other;
    } arguments = {buffer.base, c->count, buffer.base + (uint64_t)c->alias * sizeof(uint32_t)};
    buffer.size = c->words * sizeof(uint32_t);
    init_map_start_unwritten(&buffer.init, buffer.size);
    if (c->is_written) init_map_fill(&buffer.init);
    *prover =
        prover_new(&(CheckedKernel){module, kernel_of(module), NULL, shared_offsets, SHARED_WORDS * sizeof(uint32_t)},
                   (ProofBudget){16, 1 << 16, c->skips_loops ? 0 : 1 << 23, .may_assume_apart = false});
    return prove_launch(*prover, &(Launch){c->grid, c->block, .arguments = (const uint8_t *)&arguments,
                                           .checks = CHECK_ALL, .concurrent = is_concurrent});
}

static const char *false_claim(const History *h, const Case *c, unsigned space, unsigned flags, const Proof *proof,
                               bool is_concurrent) {
    if (flags & SITE_IS_PROVED) flags = SITE_IN_BOUNDS | SITE_NEEDS_ONLY_BOUNDS;
    if (flags & SITE_IN_BOUNDS && h->is_outside[space]) return "bounds";
    if (flags & (SITE_CANNOT_RACE | SITE_NEEDS_ONLY_BOUNDS) && h->races[space]) return "races";
    if (flags & (SITE_READS_WRITTEN | SITE_NEEDS_ONLY_BOUNDS) && h->reads_unwritten[space]) return "written bytes";
    if (space == SHARED || !(flags & SITE_NEEDS_ONLY_BOUNDS)) return NULL;
    if (!has_footprint(h, c, proof->buffers.items[0], is_concurrent)) return "footprint";
    return can_run_again(h, c, proof->buffers.items[0]) ? NULL : "input to keep";
}

static void what_is_proved_is_true(void **state) {
    (void)state;
    static Prover *provers[CASES];
    static History history;
    unsigned sound = 0, proved = 0, partly = 0, aliased = 0, looping = 0, records = 0;
    for (unsigned number = 0; number < CASES; number++) {
        seed = number * 0x9e3779b97f4a7c15ULL;
        Case c = random_case();
        Text error = {0};
        char *text = case_text(&c);
        Module *module = ptx_parse(text, &error);
        if (!module) fail_msg("%s\n%s", text_string(&error), text);
        const Proof *proof = prove_case(&c, module, number % 2, &provers[number]);
        history.races[GLOBAL] = history.races[SHARED] = false;
        run_case(&history, &c);
        if (history.races[GLOBAL] != history.races[SHARED]) run_case(&history, &c);
        assert_true(prepare_kernel(module, c.block, &error));
        uint32_t origins[] = {origin_find(module, ORIGIN_ARGUMENT, 0), origin_find(module, ORIGIN_VARIABLE, 0)};
        uint32_t alias = (uint32_t)c.alias <= c.words ? origin_find(module, ORIGIN_ARGUMENT, 2 * sizeof(uint64_t)) : 0;
        for (unsigned space = GLOBAL; space <= SHARED; space++) {
            OriginSet own = (origin_bit(origins[space]) | (space == GLOBAL ? origin_bit(alias) : 0)) & ~origin_bit(0);
            if (!own || !proof) continue;
            unsigned flags = proved_site_flags(own, proof->origins, proof->partly);
            const char *claim = false_claim(&history, &c, space, flags, proof, number % 2);
            if (claim) {
                fputs(text, stderr);
                fail_msg("case %u, %s of space %u: %ux%u blocks of %ux%u, count %u, %u words, alias at %d", number,
                         claim, space, c.grid.x, c.grid.y, c.block.x, c.block.y, c.count, c.words, c.alias);
            }
            bool is_proved = flags & SITE_IS_PROVED;
            sound += !history.is_outside[space] && !history.races[space] && !history.reads_unwritten[space];
            proved += is_proved;
            partly += (flags & SITE_NEEDS_ONLY_BOUNDS) != 0;
            aliased += is_proved && space == GLOBAL && alias;
            looping += is_proved && c.turns > 3 && strstr(text, "setp.le.u32 %p1");
            records += is_proved && c.record > 1;
        }
        module_free(module);
        free(text);
    }
    print_message("%u of %u sound objects were proved: %u with an alias, %u past a long loop, %u of records. %u needed "
                  "only their bounds tested\n",
                  proved, sound, aliased, looping, records, partly);
    assert_true(sound > CASES / 2 && proved > sound / 2); /* or the above would show little */
    assert_true(MIN(aliased, MIN(looping, records)) > CASES / 40 && partly > CASES / 80);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_is_proved_is_true)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
