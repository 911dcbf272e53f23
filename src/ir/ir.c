#include "ir/ir.h"

#include "os/user_files.h"

#include <string.h>

enum { DYNAMIC_SHARED_ALIGN = 16 };

static void free_definitions(Module *module) {
    FOR_EACH (function, module->functions) {
        FOR_EACH (block, function->blocks) VEC_FREE(block->insts);
        VEC_FREE(function->blocks);
        VEC_FREE(function->loops);
        VEC_FREE(function->registers);
    }
    FOR_EACH (variable, module->variables) {
        VEC_FREE(variable->initial);
        VEC_FREE(variable->relocations);
    }
}

void module_free_code(Module *module) {
    free_definitions(module);
    arena_free(&module->code);
}

static void free_declarations(Module *module) {
    free_definitions(module);
    FOR_EACH (function, module->functions) {
        VEC_FREE(function->parameters);
        VEC_FREE(function->notes);
    }
    VEC_FREE(module->functions);
    VEC_FREE(module->variables);
}

Function *module_keep_only(Module *module, Function *kept) {
    Function moved = *kept;
    *kept = (Function){0};
    free_declarations(module);
    return VEC_PUSH(module->functions, moved);
}

void module_free(Module *module) {
    if (!module) return;
    free_declarations(module);
    VEC_FREE(module->local_arrays);
    VEC_FREE(module->files);
    VEC_FREE(module->sites);
    VEC_FREE(module->origins);
    arena_free(&module->code);
    arena_free(&module->arena);
    free(module);
}

Function *module_function(const Module *module, const char *symbol) {
    FOR_EACH (function, module->functions)
        if (strcmp(function->symbol, symbol) == 0) return function;
    return NULL;
}

long module_architecture(const Module *module) {
    const char *name = module->target ? strstr(module->target, "sm_") : NULL;
    return name ? strtol(name + strlen("sm_"), NULL, 10) : 0;
}

SrcLoc module_location(const Module *module, Place place) {
    if (!place.line || place.file >= module->files.count) return (SrcLoc){0};
    return (SrcLoc){module->files.items[place.file], place.line, place.column};
}

bool function_is_cccls(const Function *function) {
    if (!starts_with(function->symbol, "_ZN")) return false;
    char *name = NULL;
    const char *outer = function->symbol + strlen("_ZN");
    size_t length = strtoul(outer, &name, 10);
    const char *inner = name + strnlen(name, length);
    return starts_with(outer, "3cub") || starts_with(outer, "6thrust") || starts_with(inner, "3cub") ||
           starts_with(inner, "6thrust");
}

bool *module_users_files(const Module *module) {
    bool *table = xcalloc(module->files.count + 1, sizeof *table);
    for (size_t i = 0; i < module->files.count; i++)
        table[i] = module->files.items[i] && path_is_users(module->files.items[i]);
    return table;
}

static bool syncs_some_lanes(const Inst *inst) {
    return inst->op == OP_SYNCWARP && (inst->sources[0].reg || (uint32_t)inst->sources[0].bits != UINT32_MAX);
}

uint32_t module_add_site(Module *module, SiteKind kind, const Inst *inst) {
    if (!module->sites.count) VEC_ADD(module->sites, (Site){0});
    VEC_ADD(module->sites, (Site){.place = inst->place,
                                  .kind = (uint8_t)kind,
                                  .op = (uint8_t)inst->op,
                                  .type = (uint8_t)inst->type,
                                  .mode = (uint8_t)inst->mode,
                                  .mods = inst->mods,
                                  .flags = syncs_some_lanes(inst) ? SITE_SYNCS_SOME : 0,
                                  .spaces = inst->spaces,
                                  .index = inst->index});
    return (uint32_t)module->sites.count - 1;
}

bool module_error(const Module *module, Place place, Text *error, const char *format, ...) {
    SrcLoc at = module_location(module, place);
    if (at.file) text_printf(error, "%s:%u: ", at.file, at.line);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(error, format, arguments);
    va_end(arguments);
    return false;
}

static void add_once(Functions *functions, Function *function) {
    FOR_EACH (known, *functions)
        if (*known == function) return;
    VEC_ADD(*functions, function);
}

Functions module_reachable(const Module *module, Function *kernel) {
    Functions found = {0};
    VEC_ADD(found, kernel);
    for (size_t i = 0; i < found.count; i++) {
        const Function *caller = found.items[i];
        FOR_EACH_INST (inst, caller) {
            if (inst->op == OP_CALL) add_once(&found, &module->functions.items[inst->index]);
            if (inst->op != OP_DISPATCH) continue;
            FOR_EACH (callee, module->functions)
                if (callee->address_taken && callee->is_defined && !callee->is_kernel) add_once(&found, callee);
        }
    }
    return found;
}

uint32_t module_lay_out_shared(Module *module, Function *kernel, uint32_t *static_bytes) {
    FOR_EACH (variable, module->variables)
        if (variable->space == SPACE_SHARED) variable->offset = UINT32_MAX;
    Functions functions = module_reachable(module, kernel);
    FOR_EACH (function, functions)
        FOR_EACH_INST (inst, *function)
            if (inst->op == OP_ADDRESS && module->variables.items[inst->index].space == SPACE_SHARED)
                module->variables.items[inst->index].offset = 0;
    VEC_FREE(functions);

    uint64_t end = 0, dynamic_align = DYNAMIC_SHARED_ALIGN;
    FOR_EACH (variable, module->variables) {
        if (variable->space != SPACE_SHARED || variable->offset) continue;
        if (variable->is_extern) {
            dynamic_align = MAX(dynamic_align, variable->align);
            continue;
        }
        variable->offset = (uint32_t)ROUND_UP(end, variable->align);
        end = MIN(variable->offset + variable->size, INT32_MAX);
    }
    *static_bytes = (uint32_t)end;
    uint32_t dynamic = (uint32_t)ROUND_UP(end, dynamic_align);
    FOR_EACH (variable, module->variables)
        if (variable->space == SPACE_SHARED && variable->is_extern && !variable->offset) variable->offset = dynamic;
    return dynamic;
}

Reg function_new_reg(Function *function, Type type) {
    if (!function->registers.count) VEC_ADD(function->registers, TY_NONE);
    VEC_ADD(function->registers, type);
    return (Reg)function->registers.count - 1;
}

uint32_t function_new_block(Function *function) {
    VEC_ADD(function->blocks, (Block){0});
    return (uint32_t)function->blocks.count - 1;
}

uint32_t function_split_block(Function *function, uint32_t block, size_t position) {
    uint32_t rest = function_new_block(function);
    Block *head = &function->blocks.items[block], *tail = &function->blocks.items[rest];
    *tail = (Block){.next = {head->next[0], head->next[1]}, .next_count = head->next_count};
    for (size_t i = position; i < head->insts.count; i++) VEC_ADD(tail->insts, head->insts.items[i]);
    head->insts.count = position;
    build_jump(&(Builder){.function = function, .place = tail->insts.items[0].place}, block, rest);
    return rest;
}

Inst *block_pause(const Block *block) {
    if (block->insts.count < 2) return NULL;
    Inst *inst = block_end(block) - 1;
    return inst->op == OP_BARRIER || inst->op == OP_YIELD || inst_is(inst, COLLECTIVE) ? inst : NULL;
}

static Type operand_type(const Inst *inst, const char *letters, unsigned i) {
    unsigned at = 0;
    while (at < i && letters[at] && letters[at] != '*') at++;
    if (!letters[at] || (letters[at] == '*' && !at)) return TY_NONE;
    switch (letters[at - (letters[at] == '*')] | ('a' - 'A')) {
    case 't': return inst->type;
    case 's': return inst->source_type;
    case 'w': return inst->mode == MODE_WIDE ? inst->type + 1 : inst->type;
    case 'u': return TY_U32;
    case 'a': return TY_U64;
    default: return TY_PRED;
    }
}

Type inst_result_type(const Inst *inst, unsigned i) { return operand_type(inst, op_info[inst->op].results, i); }

Type inst_source_type(const Inst *inst, unsigned i) {
    if (inst->mods & MOD_GUARDED && i + 1 == inst->source_count) return TY_PRED;
    return operand_type(inst, op_info[inst->op].sources, i);
}

unsigned access_elements(const Inst *access) {
    if (access->op == OP_LD) return access->result_count;
    return access->op == OP_ST ? access->source_count - 1 - !!(access->mods & MOD_GUARDED) : 1;
}

Inst inst_new(Module *module, Op op, Type type, unsigned result_count, unsigned source_count) {
    return (Inst){.op = op,
                  .type = type,
                  .result_count = result_count,
                  .source_count = source_count,
                  .results = arena_alloc(&module->code, result_count, sizeof(Reg)),
                  .sources = arena_alloc(&module->code, source_count, sizeof(Operand))};
}

static void *one_longer(Module *module, const void *items, size_t count, size_t size) {
    void *longer = arena_alloc(&module->code, count + 1, size);
    return count ? memcpy(longer, items, count * size) : longer;
}

void inst_add_result(Module *module, Inst *inst, Reg result) {
    inst->results = one_longer(module, inst->results, inst->result_count, sizeof result);
    inst->results[inst->result_count++] = result;
}

void inst_add_source(Module *module, Inst *inst, Operand source) {
    inst->sources = one_longer(module, inst->sources, inst->source_count, sizeof source);
    inst->sources[inst->source_count++] = source;
}

Operand build_inst(Builder *builder, Inst shape, unsigned source_count, const Operand *sources) {
    Type type = inst_result_type(&shape, 0);
    Reg result = type ? function_new_reg(builder->function, type) : 0;
    if (result) inst_add_result(builder->module, &shape, result);
    shape.source_count = source_count;
    shape.sources = arena_alloc(&builder->module->code, source_count, sizeof *sources);
    for (unsigned i = 0; i < source_count; i++) shape.sources[i] = sources[i];
    shape.place = builder->place;
    VEC_ADD(*builder->insts, shape);
    return from_reg(result);
}

Operand build_compare(Builder *builder, Mode mode, Type type, Operand a, Operand b) {
    return BUILD(builder, ((Inst){.op = OP_SETP, .type = type, .mode = mode}), a, b);
}

Operand build_select(Builder *builder, Type type, Operand condition, Operand if_true, Operand if_false) {
    return BUILD(builder, typed(OP_SELP, type), if_true, if_false, condition);
}

void build_move(Builder *builder, Type type, Reg to, Operand from) {
    Inst move = inst_new(builder->module, OP_MOV, type, 1, 1);
    move.results[0] = to;
    move.sources[0] = from;
    move.place = builder->place;
    VEC_ADD(*builder->insts, move);
}

void build_jump(Builder *builder, uint32_t from_block, uint32_t to_block) {
    Block *block = &builder->function->blocks.items[from_block];
    VEC_ADD(block->insts, (Inst){.op = OP_JUMP, .place = builder->place});
    block->next[0] = to_block;
    block->next_count = 1;
}

void function_rewrite(Module *module, Function *function, void (*rewrite)(Builder *, Inst *, void *), void *context) {
    FOR_EACH (block, function->blocks) {
        Insts rewritten = {0};
        Builder builder = {module, function, &rewritten, {0}};
        FOR_EACH (inst, block->insts) {
            builder.place = inst->place;
            rewrite(&builder, inst, context);
        }
        VEC_FREE(block->insts);
        block->insts = rewritten;
    }
}
