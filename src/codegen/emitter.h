/* emitter.h - the state that the files which write LLVM IR share, and their vocabulary.
 * A vector has a lane for each thread of a warp, or of one part of it. The helpers for arithmetic work alike on
 * scalars and on vectors. */
#ifndef HEDDLE_CODEGEN_EMITTER_H
#define HEDDLE_CODEGEN_EMITTER_H

#include "codegen/abi.h"
#include "codegen/target.h"
#include "ir/divergence.h"
#include "ir/provenance.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>

typedef LLVMValueRef Value;
typedef LLVMBasicBlockRef Label;

/* A value in every lane, in the forms that its shape has. If it is hinted, the bases are followed by each run's last
 * lane before the wrap, which may lie beyond the run. */
typedef struct {
    Shape shape;
    Value vector, bases[2 * MAX_RUNS];
} Lanes;

/* A pointer for each lane: the base, plus its signed offset of 32 or 64 bits times the scale. A gather needs a
 * scale of 1, 2, 4 or 8. */
typedef struct {
    Value base, offsets;
    unsigned scale;
} LanePointers;

/* An address as `base + index * scale`, with an index of 32 bits in each lane. */
typedef struct {
    Value base, index;
    unsigned scale;
    bool is_signed;
} Indexed;

/* An address is inside if it less the base is below the limit. */
typedef struct {
    Value base, limit;
} Bounds;

/* A pointer for one lane at a time: evenly spaced from the start of each run, or else with the offsets in memory. */
typedef struct {
    Value starts[MAX_RUNS];
    int64_t stride;
    LanePointers spilled;
} LanePlaces;

typedef struct Records Records;

/* Kinds of memory that never overlap. */
typedef enum { REGION_GLOBAL, REGION_SHARED, REGION_LOCAL, REGION_STATE, REGION_COUNT, REGION_ANY } Region;

/* Set if all the threads of a block that have not returned always come to the same barrier. The compiled code then
 * loops over the warps from each barrier to the next, and keeps once the values that are the same in all of them. */
typedef struct {
    bool applies;
    bool keeps_groups;   /* each warp's Group is needed, since its threads may have left or be asked about */
    Divergence block;    /* as if the block were one warp */
    Value before, after; /* the common values: where they go on from, then one for each register */
    uint32_t common_bytes;
} Lockstep;

/* See routines.h. */
typedef struct {
    Value draft;       /* holds the blocks of the one being written. NULL if the kernel has none */
    Label allocations; /* its caller's, while one is being written */
    Label retry;
} Routines;

typedef struct {
    Module *module;
    Variant variant;
    WarpModel model;
    const Target *target;
    KernelInfo info;
    LLVMContextRef context;
    LLVMModuleRef output;
    LLVMBuilderRef builder;
    LLVMDIBuilderRef debug;
    unsigned lanes, run_length, runs; /* in one vector */
    bool names_its_block;             /* it calls the runtime for something that must know which block is running */
    Lockstep lockstep;
    Routines routines;

    /* The function being written. */
    const Function *function;
    Divergence divergence;
    Provenance *pointers; /* NULL if its arguments may be aliases */
    uint32_t buffer;      /* the argument that the instruction being written goes through, as an origin; or 0 */
    Value llvm_function;
    LLVMMetadataRef scope;
    Label allocations;
    Label *retry; /* where optimistic code gives up, once it has such a place */
    Value block_context, warp_index, warp, group, neighbour, frame, call_slots;
    Value site;                  /* where a kernel's lanes go on from, or 0 */
    Value part_start;            /* the number in its warp of a vector's first lane, in 32 bits */
    Lanes *registers;            /* the stack slots of each, once used */
    Value misaligned, nonfinite; /* nonzero once any lane has made such an access */
    Value hazards[2];            /* negative once one has occurred: a scalar, and a short vector */

    /* The block being written. */
    uint32_t block;
    Records *records; /* NULL if each access is made by itself */
    Value mask;       /* a bit for each lane of a vector */
    bool blends;      /* other lanes may be waiting, with values of their own */
} Emitter;

enum { ALL_LANES = -1 }; /* in place of a run's number */

static inline bool is_baseline(const Emitter *e) { return e->variant.flags & VARIANT_BASELINE; }

/* The parameters of the function that takes a kernel's lanes from one pause to the next. A StepFunction has the first
 * five, in lockstep it has all but the last, and for a part of a warp it has all. */
enum {
    STEP_CONTEXT,
    STEP_WARP_INDEX,
    STEP_WARP,
    STEP_GROUP,
    STEP_NEIGHBOUR,
    STEP_MASK,
    STEP_SITE,
    STEP_BEFORE,
    STEP_AFTER,
    STEP_PART_START,
    STEP_PARAMETERS
};
static inline bool has_margins(const Emitter *e) { return !(e->variant.flags & (VARIANT_NO_MARGINS | VARIANT_PLAIN)); }

/* returns.c: the blocks from which lanes only return, ahead of the collective that ends that block. */
Bitset blocks_of_early_returns(const Function *function, uint32_t collective, bool may_pause);

/* values.c */
LLVMTypeRef int_type(const Emitter *e, unsigned bits);
LLVMTypeRef pointer_type(const Emitter *e);
LLVMTypeRef scalar_type(const Emitter *e, Type type);
LLVMTypeRef lanes_of(const Emitter *e, LLVMTypeRef element);
LLVMTypeRef mask_type(const Emitter *e);
LLVMTypeRef shaped_like(Value model, LLVMTypeRef element);
bool is_vector(Value value);
unsigned bits_of(Value value); /* in one lane */
Value constant(const Emitter *e, unsigned bits, uint64_t value);
Value like(Value model, uint64_t value); /* an integer constant of the same type */
Value real_like(Value model, double value);
Value lane_numbers(const Emitter *e, unsigned bits, unsigned period, int64_t stride);
Value splat(Emitter *e, Value scalar, unsigned count);
Value concatenate(Emitter *e, const Value *parts, unsigned count);
Value every_nth(Emitter *e, Value vector, unsigned first, unsigned step, unsigned count);
Value binary(Emitter *e, LLVMOpcode op, Value a, Value b);
Value binary_with(Emitter *e, LLVMOpcode op, Value a, uint64_t b);
Value compare(Emitter *e, LLVMIntPredicate predicate, Value a, Value b);
Value compare_with(Emitter *e, LLVMIntPredicate predicate, Value a, uint64_t b);
Value compare_reals(Emitter *e, LLVMRealPredicate predicate, Value a, Value b);
Value choose(Emitter *e, Value condition, Value if_true, Value if_false);
Value invert(Emitter *e, Value value);
Value resize(Emitter *e, Value value, unsigned bits, bool is_signed);
Value as_integer(Emitter *e, Value value);
Value as_type(Emitter *e, Value bits, Type type);
Value mask_to_lanes(Emitter *e, Value mask);
Value lanes_to_mask(Emitter *e, Value predicates);
Value call_intrinsic(Emitter *e, const char *name, LLVMTypeRef *overloads, unsigned overload_count, Value *arguments,
                     unsigned count);
/* An intrinsic whose only overload is the type of its first argument. */
#define INTRINSIC(e, name, first, ...)                                                                                 \
    call_on_first(e, name, (Value[]){first, __VA_ARGS__}, sizeof((Value[]){first, __VA_ARGS__}) / sizeof(Value))
Value call_on_first(Emitter *e, const char *name, Value *arguments, unsigned count);
Value first_lane(Emitter *e, Value mask);
bool is_all_ones(Value mask); /* known to be, without optimising */
/* An integer for each of `count` lanes from `first` on, which is negative in those that the mask has. */
Value mask_to_signs(Emitter *e, Value mask, unsigned first, unsigned count, unsigned bits);
/* Makes `spacing` bits of each one: `copies` of it, and then zeroes. Gives `count` of those bits. */
Value spread_mask(Emitter *e, Value mask, unsigned spacing, unsigned copies, unsigned first, unsigned count);
Value any_reaches(Emitter *e, Value words, Value bound); /* whether any is as great, without their signs */
Value blend(Emitter *e, Value mask, Value if_on, Value if_off);

/* storage.c */
Label new_label(Emitter *e);
void set_metadata(Emitter *e, Value inst, const char *kind, Value node);
void start_at(Emitter *e, Label label);
void branch_mostly(Emitter *e, Value condition, Label usual, Label rare);
void fall_into(Emitter *e, Label label);
/* Each goes on in one arm of a branch, and returns the other. */
Label begin_if(Emitter *e, Value condition);
Label begin_rare(Emitter *e, Value is_usual);
Value join_values(Emitter *e, Value a, Label from_a, Value b, Label from_b);
Value stack_slot(Emitter *e, LLVMTypeRef type);
Value spill(Emitter *e, Value value);
Value byte_offset(Emitter *e, Value pointer, Value offset);
Value field_at(Emitter *e, Value pointer, size_t offset);
Value element_at(Emitter *e, Value array, LLVMTypeRef type, Value index);
Value load(Emitter *e, LLVMTypeRef type, Value pointer, Region region);
Value store(Emitter *e, Value value, Value pointer, Region region);
Value in_region(Emitter *e, Value access, Region region);
Value load_constant(Emitter *e, LLVMTypeRef type, Value pointer);
#define CONTEXT_FIELD(e, field) field_at(e, (e)->block_context, offsetof(BlockContext, field))
#define CONTEXT_VALUE(e, type, field) load_constant(e, type, CONTEXT_FIELD(e, field))
#define EXCHANGE_FIELD(e, field) field_at(e, CONTEXT_VALUE(e, pointer_type(e), exchange), offsetof(Exchange, field))
#define GROUP_FIELD(e, field) field_at(e, (e)->group, offsetof(Group, field))
#define WARP_FIELD(e, field) field_at(e, (e)->warp, offsetof(Warp, field))
Value exchange_values(Emitter *e, unsigned index);
/* The runtime sees whole warps. These give it a vector's own lanes of an array or a mask, and take them back. */
void store_lanes(Emitter *e, Value vector, Value array);
Value load_lanes(Emitter *e, LLVMTypeRef element, Value array);
Value mask_in_warp(Emitter *e, Value mask);
Value mask_in_part(Emitter *e, Value warps_mask);
Value call_hook(Emitter *e, Hook hook, uint32_t site, Value mask, Value extra);
void add_attribute(Emitter *e, Value function, const char *name);
Value new_function(Emitter *e, const char *name, LLVMTypeRef type, LLVMLinkage linkage);
Value call_function(Emitter *e, Value function, Value *arguments);

typedef struct {
    Label head;
    Value counter, index;
} CountedLoop;
CountedLoop begin_count(Emitter *e); /* what follows runs at least once */
void end_count(Emitter *e, CountedLoop loop, Value count);
typedef struct {
    Label head, done;
    Value remaining, lane;
    CountedLoop counted;
    unsigned count; /* if it is counted */
} LaneLoop;
LaneLoop begin_lanes(Emitter *e, Value mask); /* what follows runs for each lane in the mask */
void end_lanes(Emitter *e, const LaneLoop *loop);

/* registers.c */
Value read_operand(Emitter *e, Operand operand, Type type, int run);
Value read_source(Emitter *e, const Inst *inst, unsigned index, int run);
Shape source_shape(const Emitter *e, const Inst *inst, unsigned index);
Shape result_shape(const Emitter *e, const Inst *inst);
unsigned base_count(const Emitter *e, Shape shape);
unsigned scalar_count(const Emitter *e, Shape shape); /* all that `bases` holds */
Value last_before_wrap(Emitter *e, Operand hinted, unsigned run);
Lanes *register_slots(Emitter *e, Reg reg);
void write_register(Emitter *e, Reg reg, Type type, Lanes value);
void write_vector(Emitter *e, const Inst *inst, unsigned index, Value vector);
void write_scalar(Emitter *e, const Inst *inst, unsigned index, Value scalar);
/* The last instruction before `user`, in the block being written, that assigns the register; or NULL. */
const Inst *assignment_before(const Emitter *e, const Inst *user, Reg reg);

/* masked.c: a mask is an integer with a bit for each element */
Value load_masked(Emitter *e, LLVMTypeRef type, Value pointer, Value mask, Region region);
void store_masked(Emitter *e, Value value, Value pointer, Value mask, Region region);

Value gather(Emitter *e, LLVMTypeRef type, LanePointers pointers, Value mask, Region region);
void scatter(Emitter *e, Value value, LanePointers pointers, Value mask, Region region);

/* scattered.c: one piece of an access whose lanes the analyses could not line up, `offset` bytes into it */

Value load_scattered(Emitter *e, const Inst *inst, int offset, unsigned bits, Value mask);
void store_scattered(Emitter *e, const Inst *inst, int offset, Value value, Value mask);
bool is_evenly_spaced(const Emitter *e, const Inst *inst);
bool split_address(Emitter *e, const Inst *access, Indexed *parts); /* of an access or a guard, if it has that form */
/* Whether it is a global address of that form, with a signed index. */
bool find_index(Emitter *e, const Inst *access, LanePointers *pointers);
/* For the lanes of the block's mask. An idle lane gets a place that can be loaded from. */
LanePlaces find_lane_places(Emitter *e, const Inst *inst, int offset);
Value lane_place(Emitter *e, const LanePlaces *places, unsigned lane);
LanePlaces spill_lane_places(Emitter *e, const Inst *inst, int offset);
Value spilled_place(Emitter *e, const LanePlaces *places, Value lane);

/* prefetch.c */
void prefetch_for_later_warps(Emitter *e, const Inst *access);                               /* of a contiguous load */
void prefetch_for_atomics(Emitter *e, const Inst *atomic, Value pointers, bool for_writing); /* an array by lane */

/* bounds.c */
Value lanes_are_inside(Emitter *e, const Inst *inst, Bounds bounds, unsigned bytes); /* and aligned to those */
Value anchors_are_inside(Emitter *e, const Inst *guard, Bounds bounds);              /* or name no object */
void retry_unless(Emitter *e, Value condition);
void test_own_bounds(Emitter *e, const Inst *access);

/* shadows.c: whether the checker has taken the access as runs of lanes. NULL if it has no such shape */
Value pass_runs(Emitter *e, const Inst *guard, const Site *site);

/* records.c */
void begin_records(Emitter *e, const Block *block);
void end_records(Emitter *e);
bool is_to_record(const Emitter *e, const Inst *inst);
Value load_field(Emitter *e, const Inst *inst, unsigned element);
void store_fields(Emitter *e, const Inst *inst); /* they may wait for the record's last store */

/* One for each family of instructions. */
void emit_pure(Emitter *e, const Inst *inst);
Value compute_integer(Emitter *e, const Inst *inst, Value *sources, Value *carry);
Value compute_division(Emitter *e, const Inst *inst, Value a, Value b);
Value compute_real(Emitter *e, const Inst *inst, Value *sources);
Value compute_math(Emitter *e, const Inst *inst, Value *sources);
Value compute_conversion(Emitter *e, const Inst *inst, Value value);
Value compute_in_runtime(Emitter *e, const Inst *inst, Value *sources);
Value flush_source(Emitter *e, const Inst *inst, unsigned index, Value value); /* as its `.ftz` asks */
bool needs_subnormals(const Inst *inst);          /* the processor's flush mode could change its result */
double flush_mode_gain(const Function *function); /* over flushing in software; negative for a loss */
void mark_normal_doubles(Function *function);
void switch_flush_mode(Emitter *e, bool on, Value *values, unsigned count);
Value comparison(Emitter *e, const Inst *inst, Value a, Value b);
Value special_value(Emitter *e, Special special, int run);
void emit_load(Emitter *e, const Inst *inst);
void emit_store(Emitter *e, const Inst *inst);
void emit_atomic(Emitter *e, const Inst *inst);
void emit_fence(Emitter *e, const Inst *inst);
void emit_guard(Emitter *e, const Inst *guard);
void emit_use(Emitter *e, const Inst *inst);
void note_nonfinite(Emitter *e, const Inst *store);
void emit_probe(Emitter *e, const Inst *probe);
void emit_call(Emitter *e, const Inst *inst);
void emit_return_value(Emitter *e, const Inst *inst);
void emit_matrix(Emitter *e, const Inst *inst);
void emit_service(Emitter *e, const Inst *inst);
void stop_unless(Emitter *e, Value condition, uint32_t site);
Value device_function(Emitter *e, const Function *function);
void receive_parameters(Emitter *e);
/* Leaves the builder where the results are ready. Lanes that must wait for others go to `pause`. `waiting` are the
 * lanes in other branches, and `staying` those of them whose absence is a fault. */
void emit_collective(Emitter *e, const Inst *inst, Value waiting, Value staying, Label pause);
void collect_results(Emitter *e, const Inst *inst);

/* hazards.c */
Value compute_hazard(Emitter *e, const Inst *inst, Value *sources);
void begin_hazards(Emitter *e);
void note_hazard(Emitter *e, const Inst *inst); /* before the instruction, if it has one */
Value hazards_noted(Emitter *e);                /* zero if none has occurred */

/* halves.c: 16-bit floats, which registers hold as integers */
Value half_to_float(Emitter *e, Value bits, Type type);
/* Rounds a float or a double to the nearest. As on a GPU, a NaN becomes 0x7fff, but one from a double to a half keeps
 * its payload unless the instruction has `.NaN`, which is heddle's own. */
Value half_from_real(Emitter *e, Value value, const Inst *conversion);

/* addresses.c */
Value access_mask(Emitter *e, const Inst *inst);
Value run_mask(Emitter *e, Value mask, unsigned run);
Region access_region(const Inst *inst);
Value warp_locals(Emitter *e);
/* Where the bytes at a generic address are. Local memory needs a vector of addresses. */
Value first_in_run(Emitter *e, Value mask, unsigned run); /* as 64 bits; the run's length if it has none */
Value run_address(Emitter *e, const Inst *access, unsigned run, Value mask); /* as the lanes in the mask see it */
Value host_pointer(Emitter *e, const Inst *inst, Value address);
LanePointers host_pointers(Emitter *e, const Inst *inst, Value addresses);
/* If the mask is empty: a pointer that loads zero, or that may be stored to. */
Value or_nowhere(Emitter *e, const Inst *inst, Value pointer, Value mask);
Value readable_run(Emitter *e, const Inst *inst, unsigned run); /* its first lane's pointer, or that if it is idle */
bool may_load_beside(const Emitter *e, const Inst *inst);       /* within the margins of its bytes */
void note_misalignment(Emitter *e, const Inst *inst, Value mask);

/* unobserved.c */
void merge_private_sums_for(Emitter *e, const Inst *access);
void emit_privatisable_atomic(Emitter *e, const Inst *inst);
/* Stores past the caches if it should, else as store_masked does. */
void store_run(Emitter *e, const Inst *inst, Value value, Value pointer, Value mask);

/* lockstep.c */
void plan_lockstep(Emitter *e, const Function *kernel);
/* The body of a BlockFunction. */
void emit_lockstep(Emitter *e, const Function *kernel, Value step);

/* agreement.c: leaves the builder where the lanes part, and returns those that take the first way */
Value branch_if_lanes_agree(Emitter *e, const Block *block, const Label ways[2]);
void emit_extreme(Emitter *e, const Inst *inst);

/* avx2.c: for elements of 32 or 64 bits */
Value avx2_load(Emitter *e, LLVMTypeRef type, Value pointer, Value mask, Region region);
void avx2_store(Emitter *e, Value value, Value pointer, Value mask, Region region);
Value avx2_gather(Emitter *e, LLVMTypeRef type, LanePointers pointers, Value mask, Region region);
Value avx2_permute(Emitter *e, Value words, Value lanes);

/* width.c: sets the lanes and runs of the model, and the kernel's divergence under it */
void choose_width(Emitter *e, const Function *kernel);

/* loop_hints.c */
void mark_loop(Emitter *e, Label latch, const char *wish);
void forbid_unrolling(Emitter *e, Label latch);
void ask_to_unroll(Emitter *e); /* the loop that the block's jump has just closed, if there is one and that pays */

/* parts.c */
/* The body of a warp's step, which calls `part` for each part that has any of the mask's 32 lanes. */
void emit_parts(Emitter *e, Value part, Value mask);

/* control.c */
void emit_body(Emitter *e, Value mask);

#endif
