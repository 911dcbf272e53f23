#include "fixture.h"

#include "check/instrument/instrument.h"
#include "ir/divergence.h"
#include "ir/passes.h"
#include "options/groups.h"
#include "ptx/parse.h"

#include <string.h>

static const Dim3 one_warp = {32, 1, 1};

static void constants_have_their_operands_type(void **state) {
    (void)state;
    static const struct {
        const char *store;
        uint64_t bits;
    } cases[] = {
        {"st.u32 [%rd0], -1;", 0xffffffff},
        {"st.u32 [%rd0], 0x1F;", 31},
        {"st.u32 [%rd0], 017;", 15},
        {"st.u32 [%rd0], 0b101U;", 5},
        {"st.f32 [%rd0], 0f3F800000;", 0x3f800000},
        {"st.f32 [%rd0], -1.5;", 0xbfc00000},
        {"st.f32 [%rd0], 0d4000000000000000;", 0x40000000},
        {"st.f64 [%rd0], 2.5e-1;", 0x3fd0000000000000},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Module *module = prepared_kernel(cases[i].store, one_warp);
        assert_int_equal(nth_inst(module, OP_ST, 0)->sources[1].bits, cases[i].bits);
        module_free(module);
    }
}

static void variables_get_bytes_and_addresses(void **state) {
    (void)state;
    Text error = {0};
    Module *module = ptx_parse(".global .u32 a[3] = {1, 0x0302};\n.const .align 8 .u64 p = generic(a)+4;\n"
                               "//@ variable a \"na\\\"me\" \"x.cu\" 9 \"int\" 4 dense\n",
                               &error);
    assert_non_null(module);
    const Variable *a = &module->variables.items[0], *p = a + 1;
    assert_int_equal(a->size, 12);
    assert_memory_equal(a->initial.items, "\1\0\0\0\2\3\0\0", 8);
    assert_string_equal(a->name, "na\"me");
    assert_string_equal(module_location(module, a->place).file, "x.cu");
    assert_int_equal(p->space, SPACE_CONST);
    assert_int_equal(p->relocations.items[0].variable, 0);
    assert_int_equal(p->relocations.items[0].addend, 4);
    module_free(module);
}

static void what_is_wrong_or_lacking_is_named_with_its_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"wgmma.fence.sync.aligned;", "k.cu:7: heddle does not support the PTX instruction `wgmma.fence.sync.aligned`"},
        {"mov.u32 %r2, %clusterid.x;", "k.cu:7: heddle does not support the PTX register `%clusterid.x`"},
        {"add.s16x2 %r2, %r1, %r1;", "instruction `add.s16x2`"},
        {"add.s32 %r2, %r1;", "`add.s32` with these operands"},
        {"add.s64 %r2, %r1, %r1;", "`add.s64` with these operands"},
        {"mul.s32 %r2, %r1, %r1;", "`mul.s32` with these operands"},
        {"add.cc.f32 %f0, %f0, %f1;", "`add.cc.f32` with these operands"},
        {"subc.cc.sat.s32 %r2, %r1, %r1;", "`subc.cc.sat.s32` with these operands"},
        {"mov.b16 %r2, {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};", "`mov.b16` with these operands"},
        {"bra nowhere;", "there is no label `nowhere`"},
        {"mov.u32 %r99, 1;", "`%r99` is no register"},
        {"@!unknown ret;", "`unknown` is no register"},
        {"ld.param.u64 %rd1, [count];", "this load is outside its parameter"},
        {".local .b8 big[600000];", "at most 512 KiB of local memory"},
        {"{", "the text ends"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = kernel_text(cases[i][0]);
        Text error = {0};
        Module *module = ptx_parse(text, &error);
        assert_false(module && prepare_kernel(module, one_warp, &error));
        if (!strstr(text_string(&error), cases[i][1])) fail_msg("%s gave: %s", cases[i][0], text_string(&error));
        module_free(module);
        text_free(&error);
        free(text);
    }
}

static const char varied_body[] =
    "{ .reg .b32 t; again: mov.u32 t, 1; } mul.wide.u32 %rd1, %r1, 4; add.s64 %rd2, %rd0, %rd1;\n"
    "again: atom.global.cas.b32 %r2, [%rd2+4], 0, 1; setp.ne.u32 %p0, %r2, 0; @%p0 bra again;\n"
    "ld.v2.f32 {%f0, %f1}, [%rd2]; div.rn.f32 %f2, %f0, %f1; st.shared.f32 [tile+8], %f2; bar.sync 0;\n"
    "shfl.sync.down.b32 %r3|%p1, %r2, 1, 31, -1; ld.u64 %rd3, [%rd0]; selp.b64 %rd4, %rd3, %rd2, %p1; @!%p1 st.u32 "
    "[%rd4], %r3;";

static void instrumented_code_still_verifies(void **state) {
    (void)state;
    for (int tracks_taint = 0; tracks_taint < 2; tracks_taint++) {
        Module *module = prepared_kernel(varied_body, one_warp);
        instrument(module, kernel_of(module), &(PassOptions){.checks = CHECK_ALL, .tracks_taint = tracks_taint});
        Text error = {0};
        if (!verify_function(module, kernel_of(module), &error)) fail_msg("%s", text_string(&error));
        assert_non_null(nth_inst(module, OP_GUARD, 4));
        assert_null(nth_inst(module, OP_GUARD, 5));
        assert_int_equal(nth_inst(module, OP_USE, 0) != NULL, tracks_taint);
        module_free(module);
    }
}

static void damaged_text_is_refused_or_survives_every_pass(void **state) {
    (void)state;
    static const char letters[] = " ;,.{}[]()<>%@!-+|_0149abdfprsu\n";
    uint32_t random = 1, survivors = 0;
    for (int round = 0; round < 4000; round++) {
        char *text = kernel_text(varied_body);
        size_t length = strlen(text);
        for (int edits = 1 + round % 2; edits; edits--) {
            random = random * 1664525 + 1013904223;
            text[(random >> 16) % length] = letters[(random >> 8) % sizeof letters];
        }
        Text error = {0};
        Module *module = ptx_parse(text, &error);
        assert_true(module || error.length);
        if (module && prepare_kernel(module, one_warp, &error)) {
            instrument(module, kernel_of(module), &(PassOptions){.checks = CHECK_ALL, .tracks_taint = true});
            Divergence divergence = analyse_divergence(&(WarpModel){.block = one_warp}, kernel_of(module));
            divergence_free(&divergence);
            survivors++;
        }
        module_free(module);
        text_free(&error);
        free(text);
    }
    assert_in_range(survivors, 50, 3000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_have_their_operands_type),
        cmocka_unit_test(variables_get_bytes_and_addresses),
        cmocka_unit_test(what_is_wrong_or_lacking_is_named_with_its_line),
        cmocka_unit_test(instrumented_code_still_verifies),
        cmocka_unit_test(damaged_text_is_refused_or_survives_every_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
