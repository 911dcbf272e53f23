/* print.c - the IR as text for people. */
#include "ir/passes.h"
#include "os/system.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { COMMENT_COLUMN = 56 };

static void print_name(const Inst *inst, Text *out) {
    for (const char *letter = op_info[inst->op].name; *letter; letter++) text_printf(out, "%c", tolower(*letter));
    if (inst->mode) text_printf(out, ".%s", mode_name(inst->mode));
    if (inst->combine) text_printf(out, ".%s", mode_name(inst->combine));
    if (inst->rounding) text_printf(out, ".r%c", " nzmp"[inst->rounding]);
    for (unsigned bit = 0; inst->mods >> bit; bit++)
        if (inst->mods >> bit & 1) text_printf(out, ".%s", modifier_name(bit));
    for (unsigned space = 1; space <= inst->spaces; space *= 2)
        if (inst->spaces & space) text_printf(out, ".%s", space_name(space));
    if (inst->hazard.kind) text_printf(out, ".hazard");
    if (inst->type) text_printf(out, ".%s", type_name(inst->type));
    if (inst->source_type) text_printf(out, ".%s", type_name(inst->source_type));
}

/* What its `index` or its text stands for. */
static void print_subject(const Module *module, const Inst *inst, Text *out) {
    if (inst->op == OP_SPECIAL) text_printf(out, " %s", special_name(inst->index));
    if (inst->op == OP_ADDRESS) text_printf(out, " %s", module->variables.items[inst->index].symbol);
    if (inst->op == OP_CALL) text_printf(out, " %s", module->functions.items[inst->index].symbol);
    if (inst->op == OP_MATH) text_printf(out, " %s", math_functions[inst->index].name);
    if (inst->op == OP_ARGUMENT || inst->op == OP_LOCAL || inst->op == OP_MATRIX) text_printf(out, " @%u", inst->index);
    if (inst->text && (inst->op == OP_OPAQUE || inst->op == OP_SERVICE)) text_printf(out, " \"%s\"", inst->text);
}

static void print_inst(const Module *module, const Block *block, const Inst *inst, Text *out) {
    size_t start = out->length;
    text_printf(out, "    ");
    for (unsigned i = 0; i < inst->result_count; i++) {
        text_printf(out, inst->results[i] ? "%%%u" : "_", inst->results[i]);
        text_printf(out, i + 1 < inst->result_count ? ", " : " = ");
    }
    print_name(inst, out);
    print_subject(module, inst, out);
    for (unsigned i = 0; i < inst->source_count; i++) {
        Operand source = inst->sources[i];
        text_printf(out, i ? ", " : " ");
        if (source.reg) text_printf(out, "%%%u", source.reg);
        if (!source.reg) text_printf(out, source.bits >> 16 ? "0x%" PRIx64 : "%" PRIu64, source.bits);
    }
    for (unsigned i = 0; inst == block_end(block) && i < block->next_count; i++)
        text_printf(out, "%s b%u", i || inst->source_count ? "," : "", block->next[i]);
    if (inst->place.line)
        text_printf(out, "%*s ; line %u", MAX(COMMENT_COLUMN - (int)(out->length - start), 0), "", inst->place.line);
    if (inst->site && inst->site < module->sites.count) text_printf(out, ", site %u", inst->site);
    text_printf(out, "\n");
}

static void print_function(const Module *module, const Function *function, Text *out) {
    text_printf(out, "%s %s\n", function->is_kernel ? "kernel" : "function", function->name);
    FOR_EACH (block, function->blocks) {
        text_printf(out, "b%td:\n", block - function->blocks.items);
        FOR_EACH (inst, block->insts) print_inst(module, block, inst, out);
    }
}

const char *passes_to_print(void) { return getenv("HEDDLE_PRINT_IR"); }

void after_pass(const Module *module, const Function *function, const char *pass) {
    const char *asked = passes_to_print();
    bool is_malformed = switch_is_on("HEDDLE_VERIFY_IR") && !function_is_well_formed(function);
    if (!is_malformed && !(asked && (is_listed("all", asked) || is_listed(pass, asked)))) return;
    Text text = {0};
    print_function(module, function, &text);
    fprintf(stderr, "; %s %s\n%s\n", is_malformed ? "malformed after" : "after", pass, text.data);
    text_free(&text);
    if (is_malformed) abort();
}
