#include "check/instrument/probes.h"

#include "ir/matrix.h"
#include "ir/provenance.h"

enum { ROW_BYTES = 16 };
typedef enum { NO_ROW, START_OF_ROW, REST_OF_ROW } RowPart;

typedef struct {
    Provenance *provenance;
    RowPart *row_parts; /* by Reg */
    bool marks_lines;
    VEC(Place) marked; /* the lines of this block so far */
} Prober;

static Site *add_probe(Builder *builder, const Inst *subject, const Operand *address) {
    Inst bare = {.op = subject->op, .type = subject->type, .index = subject->index, .place = subject->place};
    uint32_t site = module_add_site(builder->module, SITE_OTHER, &bare);
    build_inst(builder, (Inst){.op = OP_PROBE, .site = site}, address != NULL, address);
    return &builder->module->sites.items[site];
}

/* Copies, jumps and the checks' own steps cost a GPU nothing, and often bear the line of a closing brace. */
static bool is_work(const Inst *inst) {
    static const Op free_ops[] = {OP_MOV, OP_JUMP, OP_RETURN, OP_YIELD, OP_POLL, OP_USE, OP_ARGUMENT, OP_LOCAL};
    for (size_t i = 0; i < COUNT_OF(free_ops); i++)
        if (inst->op == free_ops[i]) return false;
    return inst->place.line != 0;
}

static void mark_line(Prober *p, Builder *builder, Place place) {
    FOR_EACH (known, p->marked)
        if (known->file == place.file && known->line == place.line) return;
    VEC_ADD(p->marked, place);
    add_probe(builder, &(Inst){.op = OP_PROBE, .place = place}, NULL);
}

/* The registers in which ldmatrix, stmatrix and wmma carry a matrix's row to or from memory. */
static RowPart *find_rows(const Function *function) {
    RowPart *parts = xcalloc(function->registers.count, sizeof *parts);
    FOR_EACH_INST (inst, function) {
        if (inst->op != OP_MATRIX) continue;
        unsigned action = (MatrixOperation){inst->index}.action;
        for (uint32_t i = 0; action == MATRIX_FROM_ROWS && i < inst->source_count; i++)
            parts[inst->sources[i].reg] = i ? REST_OF_ROW : START_OF_ROW;
        if (action == MATRIX_TO_ROWS) parts[inst->results[0]] = START_OF_ROW;
    }
    parts[0] = NO_ROW;
    return parts;
}

/* A GPU moves a row at once, even where heddle goes word by word. */
static void probe_access(const Prober *p, Builder *builder, const Inst *access) {
    uint32_t origin = provenance_of(p->provenance, access->sources[0]).origin;
    Origin from = builder->module->origins.items[origin];
    bool is_argument =
        from.kind == ORIGIN_VARIABLE && builder->module->variables.items[from.index].space == SPACE_PARAM;
    RowPart part = p->row_parts[access->op == OP_LD   ? access->results[0]
                                : access->op == OP_ST ? access->sources[1].reg
                                                      : 0];
    if (is_argument || part == REST_OF_ROW || !(access->spaces & (SPACE_GLOBAL | SPACE_SHARED))) return;
    Site *site = add_probe(builder, access, &access->sources[0]);
    site->bytes = part ? ROW_BYTES : access_bytes(access);
    site->flags = part ? SITE_MOVES_ROWS : 0;
    site->origin = origin;
}

static bool has_visible_effect(const Inst *inst) {
    if (inst->op != OP_SERVICE) return inst->op == OP_TRAP;
    return inst->index == SERVICE_PRINTF || inst->index == SERVICE_ASSERT || inst->index == SERVICE_LAUNCH;
}

static void probe(Builder *builder, Inst *inst, void *context) {
    Prober *p = context;
    if (p->marks_lines && is_work(inst)) mark_line(p, builder, inst->place);
    if (inst_is(inst, ACCESS)) probe_access(p, builder, inst);
    if (has_visible_effect(inst)) add_probe(builder, inst, NULL);
    VEC_ADD(*builder->insts, *inst);
    if (inst_is(inst, ENDS_BLOCK)) p->marked.count = 0;
}

void insert_probes(Module *module, Function *function, bool marks_lines) {
    Prober p = {
        .provenance = trace_provenance(module, function), .row_parts = find_rows(function), .marks_lines = marks_lines};
    function_rewrite(module, function, probe, &p);
    VEC_FREE(p.marked);
    free(p.row_parts);
    free(p.provenance);
}
