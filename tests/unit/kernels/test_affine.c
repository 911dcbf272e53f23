/* Seeded kernels over a matrix, with a prover that may interpret no block. Its proofs must hold for every thread. */
#include "fixture.h"

#include "check/prove/proof.h"
#include "check/prove/ranges.h"
#include "options/groups.h"
#include "ptx/parse.h"

#include <string.h>

enum { CASES = 6000, WORDS = 4096, MAX_ACCESSES = 3 };
enum { X, Y, THREAD_X, BLOCK_X, ROW, COLUMN, PLANE, ROW_IN_PLANE, INDICES };
enum { LOAD, STORE, ATOMIC };

typedef struct {
    unsigned action, tested; /* it runs if `tested - shift` is below the limit, or equal to it */
    int factors[INDICES], offset, shift, limit;
    bool is_signed, wants_equal;
} Access;

typedef struct {
    Access accesses[MAX_ACCESSES];
    unsigned count;
    Dim3 grid, block;
    bool is_written;
    int width, height, skew, spread; /* rows and planes are made of `x * spread + skew`, if there is a width */
} Case;

typedef struct {
    unsigned actions, thread;
    bool is_shared, is_input;
} Word;

static uint64_t seed;
static Allocation buffer = {.id = 1, .base = 1ULL << 40, .size = WORDS * sizeof(int)};

Allocation *allocation_find(uint64_t address) { return address - buffer.base <= buffer.size ? &buffer : NULL; }

bool allocation_is_freed(const Allocation *allocation) { return allocation != &buffer; }

static unsigned below(unsigned limit) {
    seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (unsigned)(seed >> 33) % limit;
}
#define PICK(...) ((int[]){__VA_ARGS__}[below(sizeof((int[]){__VA_ARGS__}) / sizeof(int))])

static Case random_case(void) {
    Case c = {.count = 1 + below(MAX_ACCESSES), .is_written = below(4)};
    c.grid = (Dim3){1 + below(3), 1 + below(2), 1};
    c.block = (Dim3){(uint32_t)PICK(1, 4, 8), (uint32_t)PICK(1, 3), 1};
    int pitch = PICK(12, 24, 25, 50, -50), stride = PICK(1, 1, 2, -1), start = PICK(0, 400, 400, 400, WORDS - 40);
    for (Access *a = c.accesses; a < c.accesses + c.count; a++) {
        *a = (Access){.action = (unsigned)PICK(LOAD, LOAD, STORE, STORE, ATOMIC),
                      .tested = (unsigned)PICK(X, X, X, Y, Y, THREAD_X, BLOCK_X),
                      .factors = {below(6) ? stride : 0, below(6) ? pitch : 0, !below(12), below(12) ? 0 : 9},
                      .offset = start + PICK(0, 0, 0, 1, -1, 11, 24, pitch, -pitch, 600),
                      .shift = PICK(0, 0, 1, 5),
                      .limit = PICK(0, 1, 2, 7, 11, 100, 100),
                      .is_signed = below(2),
                      .wants_equal = !below(6)};
        if (a != c.accesses && !below(3)) *a = a[-1], a->action = (unsigned)PICK(LOAD, STORE);
    }
    return c;
}

/* Stores by row and column, with a pitch or transposed, and now and then too close together. */
static Case dividing_case(void) {
    Case c = random_case();
    c.grid = (Dim3){1 + below(9), (uint32_t)PICK(1, 1, 1, 2), 1};
    c.block.y = 1;
    c.width = PICK(1, 3, 4, 5, 8, 12), c.height = PICK(2, 3, 4), c.skew = PICK(0, 0, 0, 2, 7, -3),
    c.spread = PICK(1, 1, 2);
    for (Access *a = c.accesses; a < c.accesses + c.count; a++) {
        int pitch = c.width + PICK(0, 0, 1, 4, -1), way = PICK(0, 1, 2);
        a->factors[X] = 0;
        a->factors[Y] = 1000;
        a->factors[COLUMN] = way == 1 ? PICK(80, 80, 5) : 1;
        a->factors[ROW] = way == 2 ? 0 : way ? 1 : pitch;
        a->factors[PLANE] = way == 2 ? pitch : 0;
        a->factors[ROW_IN_PLANE] = way == 2 ? PICK(200, 200, 20) : 0;
        if (!below(3)) a->tested = (unsigned)PICK(ROW, COLUMN, PLANE, ROW_IN_PLANE);
    }
    return c;
}

static unsigned index_register(unsigned index) { return index < ROW ? 4 + index : 10 + index - ROW; }

static void write_divisions(Text *body, const Case *c) {
    text_printf(body, "mad.lo.s32 %%r8, %%r4, %d, %d; ", c->spread, c->skew);
    if (c->width & (c->width - 1) || c->skew < 0)
        text_printf(body, "div.s32 %%r10, %%r8, %d; rem.s32 %%r11, %%r8, %d; ", c->width, c->width);
    else
        text_printf(body, "shr.s32 %%r10, %%r8, %d; and.b32 %%r11, %%r8, %d; ", __builtin_ctz((unsigned)c->width),
                    c->width - 1);
    text_printf(body, "div.s32 %%r12, %%r8, %d; rem.s32 %%r13, %%r10, %d;\n", c->width * c->height, c->height);
}

static char *case_text(const Case *c) {
    static const char *const actions[] = {"ld.global.u32 %r14, [%rd3]", "st.global.u32 [%rd3], %r4",
                                          "atom.global.add.u32 %r14, [%rd3], 1"};
    Text body = {0};
    text_printf(&body,
                "mov.u32 %%r6, %%tid.x; mov.u32 %%r7, %%ctaid.x; mov.u32 %%r2, %%tid.y; mov.u32 %%r3, %%ctaid.y;\n"
                "mad.lo.s32 %%r4, %%r7, %u, %%r6; mad.lo.s32 %%r5, %%r3, %u, %%r2;\n",
                c->block.x, c->block.y);
    if (c->width) write_divisions(&body, c);
    for (unsigned n = 0; n < c->count; n++) {
        const Access *a = &c->accesses[n];
        text_printf(&body, "sub.s32 %%r8, %%r%u, %d; setp.%s.%c32 %%p0, %%r8, %d; @%%p0 bra past%u; mov.u32 %%r9, %d;",
                    index_register(a->tested), a->shift, a->wants_equal ? "ne" : "ge", a->is_signed ? 's' : 'u',
                    a->limit, n, a->offset);
        for (unsigned i = 0; i < INDICES; i++)
            if (i < ROW || a->factors[i])
                text_printf(&body, "mad.lo.s32 %%r9, %%r%u, %d, %%r9; ", index_register(i), a->factors[i]);
        text_printf(&body,
                    "mul.wide.s32 %%rd4, %%r9, 4; add.s64 %%rd3, %%rd0, %%rd4; %s;\npast%u: ", actions[a->action], n);
    }
    char *text = kernel_text(text_string(&body));
    text_free(&body);
    return text;
}

/* false: it goes out of bounds. */
static bool run_thread(const Case *c, int x, int y, Word *words) {
    int place = x * c->spread + c->skew, width = MAX(c->width, 1), height = MAX(c->height, 1), row = place / width;
    int indices[] = {x, y, x % (int)c->block.x, x / (int)c->block.x, row, place % width, row / height, row % height};
    unsigned thread = 1 + (unsigned)(y * 100 + x);
    for (const Access *a = c->accesses; a < c->accesses + c->count; a++) {
        int tested = indices[a->tested] - a->shift, index = a->offset;
        if (a->wants_equal ? tested != a->limit : tested >= a->limit || (tested < 0 && !a->is_signed)) continue;
        for (unsigned i = 0; i < INDICES; i++) index += a->factors[i] * indices[i];
        if (index < 0 || index >= WORDS) return false;
        Word *word = &words[index];
        word->is_shared |= word->thread && word->thread != thread;
        word->is_input |= a->action != STORE && !(word->actions >> STORE & 1);
        word->thread = thread;
        word->actions |= 1U << a->action;
    }
    return true;
}

static bool holds(const StridedSet *set, uint64_t word) {
    ByteRange next = strided_set_next(set, 4 * word);
    return next.end && next.begin == 4 * word;
}

static bool lists(const ByteRanges *ranges, uint64_t word) {
    return ranges_overlap(ranges, &(ByteRanges){&(ByteRange){4 * word, 4 * word + 4}, 1, 1});
}

static bool is_true(const Case *c, const ProvedBuffer *use) {
    static Word words[WORDS];
    memset(words, 0, sizeof words);
    for (unsigned y = 0; y < c->grid.y * c->block.y; y++)
        for (unsigned x = 0; x < c->grid.x * c->block.x; x++)
            if (!run_thread(c, (int)x, (int)y, words)) return false;
    for (unsigned i = 0; i < WORDS; i++) {
        Word word = words[i];
        bool stores = word.actions >> STORE & 1, updates = word.actions >> ATOMIC & 1, changes = stores || updates;
        if (word.is_shared && word.actions != 1 << LOAD && word.actions != 1 << ATOMIC) return false;
        if (!c->is_written && (word.is_input || lists(&use->written, i) != stores)) return false;
        if (holds(&use->all_written, i) != stores || holds(&use->all_updated, i) != updates ||
            holds(&use->all_read, i) != (word.actions == 1 << LOAD))
            return false;
        if (changes ? !lists(&use->changed, i) || (word.is_input && !use->needs_restoring)
                    : lists(&use->changed, i) && !use->has_gaps)
            return false;
    }
    return true;
}

static void what_is_proved_by_strides_is_true(void **state) {
    (void)state;
    static const uint32_t shared_offsets[4];
    static Prover *provers[2 * CASES];
    unsigned proved = 0, in_place = 0, dividing = 0;
    for (unsigned number = 0; number < 2 * CASES; number++) {
        seed = number * 0x9e3779b97f4a7c15ULL;
        Case c = number < CASES ? random_case() : dividing_case();
        Text error = {0};
        char *text = case_text(&c);
        Module *module = ptx_parse(text, &error);
        if (!module) fail_msg("%s\n%s", text_string(&error), text);
        uint64_t arguments[3] = {buffer.base};
        init_map_start_unwritten(&buffer.init, buffer.size);
        if (c.is_written) init_map_fill(&buffer.init);
        provers[number] = prover_new(&(CheckedKernel){module, kernel_of(module), NULL, shared_offsets, 0},
                                     (ProofBudget){.blocks_per_interpretation = UINT32_MAX});
        const Proof *proof = prove_launch(provers[number], &(Launch){c.grid, c.block, .arguments = (uint8_t *)arguments,
                                                                     .checks = CHECK_ALL, .concurrent = true});
        if (proof && proof->origins == ALL_ORIGINS && proof->buffers.count) {
            if (!is_true(&c, proof->buffers.items[0]))
                fail_msg("case %u: %ux%u blocks of %ux%u\n%s", number, c.grid.x, c.grid.y, c.block.x, c.block.y, text);
            *(c.width ? &dividing : &proved) += 1;
            in_place += !c.width && proof->buffers.items[0]->needs_restoring;
        }
        module_free(module);
        free(text);
    }
    print_message("%u were proved, %u of them in place, and %u that divide\n", proved, in_place, dividing);
    assert_true(proved > CASES / 4 && in_place > CASES / 20 &&
                dividing > CASES / 5); /* or the above would show little */
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_is_proved_by_strides_is_true)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
