/* ir_eval against the PTX ISA, then each abstract domain against ir_eval: whatever a domain says of a result must hold
 * for every choice of concrete sources that its sources allow. */
#include "fixture.h"

#include "check/prove/symbolic.h"
#include "ir/eval.h"
#include "ir/passes.h"
#include "ir/shapes.h"

#include <inttypes.h>
#include <string.h>

enum { ROUNDS = 3000, THREADS = 4, SCRATCH = 4 };

static Reg result_register = 4;
static Operand registers[] = {{.reg = 1}, {.reg = 2}, {.reg = 3}};

static Inst form(Op op, Mode mode, Type type, Type source_type) {
    return (Inst){.op = op,
                  .mode = mode,
                  .type = type,
                  .source_type = source_type,
                  .result_count = 1,
                  .results = &result_register,
                  .sources = registers,
                  .source_count = (uint32_t)strspn(op_info[op].sources, "tswuap")};
}

static void values_are_those_of_the_isa(void **state) {
    (void)state;
    static const struct {
        Op op;
        Mode mode;
        Type type, source_type;
        uint64_t sources[3], want;
    } cases[] = {
        {OP_ADD, 0, TY_U16, 0, {0xffff, 2}, 1},
        {OP_SUB, 0, TY_S32, 0, {0, 1}, 0xffffffff},
        {OP_MUL, MODE_LO, TY_U64, 0, {UINT64_MAX, UINT64_MAX}, 1},
        {OP_MUL, MODE_HI, TY_U64, 0, {UINT64_MAX, UINT64_MAX}, UINT64_MAX - 1},
        {OP_MUL, MODE_HI, TY_S64, 0, {UINT64_MAX, 2}, UINT64_MAX},
        {OP_MUL, MODE_WIDE, TY_S32, 0, {0xffffffff, 2}, UINT64_MAX - 1},
        {OP_DIV, 0, TY_S32, 0, {0xfffffff9, 2}, 0xfffffffd},
        {OP_DIV, 0, TY_U32, 0, {0xfffffff9, 2}, 0x7ffffffc},
        {OP_REM, 0, TY_S32, 0, {0xfffffff9, 2}, 0xffffffff},
        {OP_MIN, 0, TY_S16, 0, {0x8000, 1}, 0x8000},
        {OP_MAX, 0, TY_U16, 0, {0x8000, 1}, 0x8000},
        {OP_SHL, 0, TY_B32, 0, {1, 32}, 0},
        {OP_SHR, 0, TY_S32, 0, {0x80000000, 200}, 0xffffffff},
        {OP_SHR, 0, TY_B64, 0, {UINT64_MAX, 64}, 0},
        {OP_BFE, 0, TY_U32, 0, {0xabcd1234, 28, 8}, 0xa},
        {OP_BFE, 0, TY_S32, 0, {0xabcd1234, 28, 8}, 0xfffffffa},
        {OP_BFE, 0, TY_S32, 0, {0x10, 4, 1}, 0xffffffff},
        {OP_BFE, 0, TY_S32, 0, {0xffffffff, 4, 0}, 0},
        {OP_SHF, MODE_LEFT, TY_B32, 0, {0x80000000, 1, 33}, 3},
        {OP_SHF, MODE_RIGHT, TY_B32, 0, {0x80000000, 1, 4}, 0x18000000},
        {OP_NOT, 0, TY_PRED, 0, {1}, 0},
        {OP_SELP, 0, TY_B32, 0, {5, 6, 0}, 6},
        {OP_SETP, MODE_LT, TY_S32, 0, {0xffffffff, 0}, 1},
        {OP_SETP, MODE_LO, TY_U32, 0, {0xffffffff, 0}, 0},
        {OP_CVT, 0, TY_U64, TY_S8, {0x180}, UINT64_MAX - 0x7f},
        {OP_CVT, 0, TY_S64, TY_U32, {0xffffffff}, 0xffffffff},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Inst inst = form(cases[i].op, cases[i].mode, cases[i].type, cases[i].source_type);
        uint64_t got = 0;
        if (!ir_eval(&inst, cases[i].sources, &got) || got != cases[i].want) fail_msg("case %zu gave %" PRIx64, i, got);
    }
    Inst division = form(OP_DIV, 0, TY_U32, 0);
    assert_false(ir_eval(&division, (uint64_t[]){1, 0}, &(uint64_t){0}));
}

static uint64_t random_below(uint64_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005 + 1442695040888963407;
    return (state >> 20) % limit;
}

/* Mostly small, or near a power of two. */
static int64_t random_number(void) {
    int64_t power = (int64_t)(1ULL << random_below(random_below(4) ? 8 : 64));
    switch (random_below(5)) {
    case 0: return power;
    case 1: return (int64_t)((uint64_t)power - random_below(4));
    case 2: return -(int64_t)random_below(40);
    default: return (int64_t)random_below(70);
    }
}

typedef bool Trial(Inst inst); /* false: the domain claimed nothing */

/* Every form that the verifier takes and ir_eval knows. Returns the operations of which the domain claimed something.
 */
static unsigned try_every_form(Trial *trial) {
    Type types[MAX_COMPUTED_SOURCES + 2] = {0};
    Function function = {.registers = {types, COUNT_OF(types), 0}};
    unsigned understood = 0;
    for (Op op = 0; op < OP_COUNT; op++) {
        bool has_claimed = false;
        for (unsigned n = 0; n < MODE_COUNT * TYPE_COUNT * TYPE_COUNT; n++) {
            Inst inst = form(op, n % MODE_COUNT, n / MODE_COUNT % TYPE_COUNT, n / MODE_COUNT / TYPE_COUNT);
            if (!type_is(inst.type, op_info[op].types) || (op == OP_CVT) != (inst.source_type != TY_NONE) ||
                (op == OP_MUL && inst.mode == MODE_WIDE) || /* `simplify` leaves none */
                !ir_eval(&inst, (uint64_t[]){1, 1, 1}, &(uint64_t){0}))
                continue;
            for (unsigned i = 0; i < inst.source_count; i++) types[i + 1] = inst_source_type(&inst, i);
            types[result_register] = inst_result_type(&inst, 0);
            for (unsigned round = 0; round < ROUNDS && inst_is_valid(&function, &inst); round++)
                has_claimed |= trial(inst);
        }
        understood += has_claimed;
    }
    return understood;
}

static void expect(bool holds, const char *claim, const Inst *inst, const uint64_t *sources) {
    if (!holds)
        fail_msg("%s: %s.%s.%s.%s of %" PRIx64 ", %" PRIx64 ", %" PRIx64, claim, op_info[inst->op].name,
                 mode_name(inst->mode), type_name(inst->type), type_name(inst->source_type), sources[0], sources[1],
                 sources[2]);
}

static bool try_shape(Inst inst) {
    Type types[] = {0, 0, 0, 0, inst_result_type(&inst, 0)};
    Shape shapes[COUNT_OF(types)] = {0};
    Operand operands[MAX_COMPUTED_SOURCES];
    uint64_t lanes[WARP_SIZE][MAX_COMPUTED_SOURCES] = {0}, first = 0;
    for (unsigned i = 0; i < inst.source_count; i++) {
        unsigned bits = type_bits(inst_source_type(&inst, i)), zero_bits = (unsigned)random_below(8);
        bool is_constant = !random_below(3);
        uint64_t base = (uint64_t)random_number() << (is_constant ? 0 : zero_bits), greatest = 0;
        int64_t stride = is_constant || bits == 1 || random_below(2) ? 0 : (int64_t)random_below(7) - 2;
        for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
            lanes[lane][i] = truncate_bits(base + (uint64_t)stride * lane, bits);
            greatest = MAX(greatest, lanes[lane][i]);
        }
        bool is_bounded = greatest >> MIN(bits - 1, 31) == 0 && random_below(2);
        shapes[i + 1] =
            (Shape){stride ? SHAPE_AFFINE : SHAPE_UNIFORM, stride, zero_bits, is_bounded ? greatest : NO_BOUND, 0};
        operands[i] = is_constant ? immediate(lanes[0][i]) : registers[i];
    }
    inst.sources = operands;
    Function function = {.registers = {types, COUNT_OF(types), 0}};
    Shape shape = shape_of_results(&(WarpModel){.block = {WARP_SIZE, 1, 1}}, &function, shapes, &inst);
    unsigned bits = type_bits(types[result_register]);
    if (shape.kind == SHAPE_VARYING || !ir_eval(&inst, lanes[0], &first)) return false;
    expect(!truncate_bits(first, shape.zero_bits), "zero bits", &inst, lanes[0]);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        uint64_t got = 0, affine = first + (uint64_t)shape.stride * lane;
        if (!ir_eval(&inst, lanes[lane], &got)) continue;
        expect(got == truncate_bits(affine, bits) || got == truncate_bits(affine + shape.jump, bits), "stride", &inst,
               lanes[lane]);
        expect(got <= shape.bound, "bound", &inst, lanes[lane]);
    }
    return true;
}

static void shapes_hold_in_every_lane(void **state) {
    (void)state;
    assert_int_equal(try_every_form(try_shape), 20);
}

static uint64_t least_value(const Symbolic *a, unsigned thread, unsigned block) {
    return (uint64_t)symbolic_at(a, thread) + (uint64_t)a->slopes[0] * block;
}

static void choose_symbolic(Symbolic *a, Type type, bool is_constant) {
    *a = (Symbolic){.is_known = true, .varies = !is_constant && random_below(2), .at = a->at};
    for (unsigned t = 0; t < THREADS; t++) a->at[t] = type == TY_PRED ? (int64_t)random_below(3) : random_number();
    if (type == TY_PRED || is_constant) return;
    a->slopes[0] = random_below(2) ? random_number() : 0;
    a->stride = 1 + (int64_t)random_below(6);
    a->spread = random_below(3) ? 0 : (int64_t)random_below(9) * a->stride;
}

static bool try_symbolic(Inst inst) {
    int64_t room[2][SCRATCH][THREADS] = {0};
    Symbolic given[SCRATCH] = {0}, values[SCRATCH] = {0};
    Operand operands[MAX_COMPUTED_SOURCES];
    Cut cut = {0};
    Partition part = partition_of_grid((Dim3){1 + (uint32_t)random_below(5), 1, 1});
    Scope scope = {&part, THREADS, (uint8_t[THREADS]){1, 1, 1, 1}, &cut};
    for (unsigned i = 0; i < SCRATCH; i++) {
        given[i].at = room[0][i];
        values[i].at = room[1][i];
        if (i >= inst.source_count) continue;
        Type type = inst_source_type(&inst, i);
        bool is_constant = type != TY_PRED && !random_below(3);
        choose_symbolic(&given[i], type, is_constant);
        if (is_constant) given[i].at[0] = (int64_t)truncate_bits((uint64_t)given[i].at[0], type_bits(type));
        symbolic_copy(&scope, &values[i], &given[i]);
        operands[i] = is_constant ? immediate((uint64_t)given[i].at[0]) : registers[i];
    }
    inst.sources = operands;
    if (!symbolic_apply(&scope, &inst, values) || cut.count || !values->is_known) return false;
    for (unsigned n = 0; n < THREADS * partition_size(&part); n++) {
        unsigned thread = n % THREADS, block = n / THREADS;
        uint64_t sources[MAX_COMPUTED_SOURCES] = {0}, got = 0;
        for (unsigned i = 0; i < inst.source_count; i++) {
            const Symbolic *a = &given[i];
            sources[i] = least_value(a, thread, block) +
                         (a->spread ? random_below((uint64_t)(a->spread / a->stride) + 1) * (uint64_t)a->stride : 0);
            if (inst_source_type(&inst, i) == TY_PRED && sources[i] == TRUTH_MAYBE) sources[i] = random_below(2);
        }
        if (!ir_eval(&inst, sources, &got)) continue;
        unsigned bits = type_bits(inst_result_type(&inst, 0));
        uint64_t least = least_value(values, thread, block), above = truncate_bits(got - least, bits);
        if (bits == 1 && least == TRUTH_MAYBE) continue;
        int64_t stride = values->spread ? values->stride : 1;
        if (bits < 64 && values->spread >> bits) stride = common_divisor(stride, 1LL << bits); /* it may have wrapped */
        expect(above <= (uint64_t)values->spread && above % (uint64_t)stride == 0, "value", &inst, sources);
    }
    return true;
}

static void symbolic_values_hold_in_every_thread(void **state) {
    (void)state;
    assert_int_equal(try_every_form(try_symbolic), 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_those_of_the_isa),
        cmocka_unit_test(shapes_hold_in_every_lane),
        cmocka_unit_test(symbolic_values_hold_in_every_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
