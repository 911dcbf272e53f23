/* write.c - writes what surrounds instructions: variables, functions, registers and labels. */
#include "ptx/writer.h"

#include <inttypes.h>
#include <string.h>

/* Variables of different scopes may share a symbol, but only those on the device are ever looked up by it. */
void ptx_write_variable_name(const Module *module, uint32_t index, Text *out) {
    const Variable *variable = &module->variables.items[index];
    if (variable->space & (SPACE_GLOBAL | SPACE_CONST))
        text_printf(out, "%s", variable->symbol);
    else
        text_printf(out, "heddle_%s%u", space_name(variable->space), index);
}

static void mark_variables(const Function *function, bool *used) {
    FOR_EACH_INST (inst, function)
        if (inst->op == OP_ADDRESS) used[inst->index] = true;
}

static void write_initial_word(PtxWriter *w, const Variable *variable, uint64_t offset, Text *out) {
    uint64_t word = 0;
    if (offset < variable->initial.count)
        memcpy(&word, variable->initial.items + offset, MIN(sizeof word, variable->initial.count - offset));
    FOR_EACH (part, variable->relocations) {
        if (part->offset != offset) continue;
        text_printf(out, "generic(%s)+%" PRIu64, variable_name(w, part->variable), part->addend);
        return;
    }
    text_printf(out, "%s", source_name(w, immediate(word), TY_NONE));
}

static void write_variable(PtxWriter *w, uint32_t index, Text *out) {
    const Variable *variable = &w->module->variables.items[index];
    bool has_words =
        variable->initial.count && variable->align >= sizeof(uint64_t) && variable->size % sizeof(uint64_t) == 0;
    uint64_t unit = has_words ? sizeof(uint64_t) : 1;
    text_printf(out, "%s.%s .align %u .%s %s[", variable->is_extern ? ".extern " : "", space_name(variable->space),
                variable->align, has_words ? "u64" : "b8", variable_name(w, index));
    if (!variable->is_extern) text_printf(out, "%" PRIu64, MAX(variable->size / unit, 1));
    text_printf(out, "]");
    for (uint64_t offset = 0; offset < variable->initial.count; offset += unit) {
        text_printf(out, offset ? ", " : " = {");
        if (has_words)
            write_initial_word(w, variable, offset, out);
        else
            text_printf(out, "%u", variable->initial.items[offset]);
    }
    text_printf(out, variable->initial.count ? "};\n" : ";\n");
}

/* An initialiser names only earlier variables. */
static void write_module_variables(PtxWriter *w, bool *used, Text *out) {
    for (size_t i = w->module->variables.count; i--;)
        FOR_EACH (part, w->module->variables.items[i].relocations) used[part->variable] |= used[i];
    for (uint32_t i = 0; i < w->module->variables.count; i++)
        if (used[i] && !(w->module->variables.items[i].space & (SPACE_LOCAL | SPACE_PARAM))) write_variable(w, i, out);
}

static unsigned passed_bits(const Function *function, Reg reg) {
    return MAX(type_bits(function->registers.items[reg]), 32);
}

static void write_heading(PtxWriter *w, const Function *function, Text *out) {
    text_printf(out, function->is_kernel ? ".visible .entry " : function->is_defined ? ".func " : ".extern .func ");
    if (function->result) text_printf(out, "(.param .b%u heddle_result) ", passed_bits(function, function->result));
    text_printf(out, "%s(", function->symbol);
    for (size_t i = 0; i < function->parameters.count; i++) {
        const Parameter *parameter = &function->parameters.items[i];
        text_printf(out, i ? ",\n\t" : "\n\t");
        if (function->is_kernel)
            text_printf(out, ".param .align %u .b8 %s[%u]", w->module->variables.items[parameter->variable].align,
                        variable_name(w, parameter->variable), parameter->size);
        else
            text_printf(out, ".param .b%u heddle_given%zu", passed_bits(function, parameter->reg), i);
    }
    text_printf(out, ")");
}

static void write_block(PtxWriter *w, uint32_t index, Place *place) {
    w->block = &w->function->blocks.items[index];
    text_printf(&w->body, "$B%u:\n", index);
    FOR_EACH (inst, w->block->insts) {
        bool has_moved = inst->place.file != place->file || inst->place.line != place->line;
        if (has_moved && module_location(w->module, inst->place).file) {
            *place = inst->place;
            text_printf(&w->body, "\t.loc %u %u %u\n", place->file, place->line, place->column);
        }
        write_instruction(w, inst);
    }
}

static void write_function(PtxWriter *w, const Function *function, Text *out) {
    w->function = function;
    w->body.length = w->registers.count = w->is_used.count = 0;
    FOR_EACH (type, function->registers) {
        VEC_ADD(w->registers, *type);
        VEC_ADD(w->is_used, false);
    }
    for (size_t i = 0; i < function->parameters.count && !function->is_kernel; i++) {
        Reg reg = function->parameters.items[i].reg;
        text_printf(&w->body, "\tld.param.b%u %s, [heddle_given%zu];\n", type_bits(function->registers.items[reg]),
                    register_name(w, reg), i);
    }
    Place place = {0};
    for (uint32_t i = 0; i < function->blocks.count; i++) write_block(w, i, &place);

    write_heading(w, function, out);
    text_printf(out, "\n%s\n{\n", function->is_kernel && function->tuning ? function->tuning : "");
    bool *used = xcalloc(w->module->variables.count + 1, sizeof *used);
    mark_variables(function, used);
    for (uint32_t i = 0; i < w->module->variables.count; i++)
        if (used[i] && w->module->variables.items[i].space == SPACE_LOCAL) write_variable(w, i, out);
    free(used);
    for (Reg reg = 1; reg < w->registers.count; reg++)
        if (w->is_used.items[reg])
            text_printf(out, "\t.reg .%s %s;\n", type_name(type_of_bits(type_bits(w->registers.items[reg]))),
                        register_name(w, reg));
    text_printf(out, "%s}\n\n", text_string(&w->body));
}

static void write_files(const Module *module, Text *out) {
    for (size_t i = 0; i < module->files.count; i++) {
        if (!module->files.items[i]) continue;
        text_printf(out, ".file %zu \"", i);
        /* NVIDIA's assembler takes only ASCII. */
        for (const unsigned char *c = (const unsigned char *)module->files.items[i]; *c; c++)
            text_printf(out, *c < ' ' || *c > '~' || strchr("\"\\", *c) ? "\\%03o" : "%c", *c);
        text_printf(out, "\"\n");
    }
}

/* Writes what is mentioned and not yet written. An initialiser may mention a function that nothing calls. */
static void write_definitions(PtxWriter *w, Text *variables, Text *functions) {
    const Module *module = w->module;
    bool *used = xcalloc(module->variables.count + 1, sizeof *used);
    bool *is_written = xcalloc(module->functions.count, sizeof *is_written);
    for (bool has_more = true; has_more;) {
        has_more = false;
        variables->length = 0;
        write_module_variables(w, used, variables);
        for (size_t i = 0; i < module->functions.count; i++) {
            if (!w->mentions[i] || is_written[i] || !module->functions.items[i].is_defined) continue;
            has_more = is_written[i] = true;
            mark_variables(&module->functions.items[i], used);
            write_function(w, &module->functions.items[i], functions);
        }
    }
    free(is_written);
    free(used);
}

void ptx_write(const Module *module, const Function *kernel, const char *preamble, Text *out) {
    PtxWriter w = {.module = module, .mentions = xcalloc(module->functions.count, sizeof(bool))};
    Text variables = {0}, functions = {0};
    w.mentions[kernel - module->functions.items] = true;
    write_definitions(&w, &variables, &functions);

    if (module->version) text_printf(out, ".version %s\n", module->version);
    if (module->target) {
        const char *debug = strstr(module->target, ", debug"); /* that would promise sections which are gone */
        int length = (int)(debug ? (size_t)(debug - module->target) : strlen(module->target));
        text_printf(out, ".target %.*s\n", length, module->target);
    }
    text_printf(out, ".address_size 64\n\n");
    for (size_t i = 0; i < module->functions.count; i++) {
        if (!w.mentions[i] || module->functions.items[i].is_kernel) continue;
        write_heading(&w, &module->functions.items[i], out);
        text_printf(out, ";\n");
    }
    text_printf(out, "%s\n%s\n%s", text_string(&variables), preamble, text_string(&functions));
    write_files(module, out);

    Text *texts[] = {&variables, &functions, &w.body, &w.line, &w.after};
    for (size_t i = 0; i < COUNT_OF(texts); i++) text_free(texts[i]);
    VEC_FREE(w.registers);
    VEC_FREE(w.is_used);
    arena_free(&w.arena);
    free(w.mentions);
}
