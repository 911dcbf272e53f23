/* proof.h - shows, before a launch runs, that its accesses to some objects can give no finding, so that they need no
 * guard. The arguments and the grid are known by then, and limit addresses depend on nothing else.
 *
 * The grid is cut into parts in which all blocks behave alike: their threads take the same branches, and their
 * addresses differ by multiples of the block's index. One block of each part is followed thread by thread, with what it
 * loads left unknown. A proof only ever says that all is well; whatever it cannot show is left to the guards. */
#ifndef HEDDLE_CHECK_PROVE_PROOF_H
#define HEDDLE_CHECK_PROVE_PROOF_H

#include "check/faults/findings.h"
#include "check/prove/fingerprint.h"

/* What a launch does to an allocation that needs no shadow. */
typedef struct {
    Allocation *allocation;
    ByteRanges read, written,
        updated;          /* as in a Footprint; `written` is whole unless those bytes were written before */
    ByteRanges changed;   /* around all that it writes or updates */
    bool may_store_more;  /* than `written` lists, depending on the data, but only to bytes written before */
    bool needs_restoring; /* before another attempt, which would load what this one stored, or not store it again */
    bool has_gaps;        /* `changed` may hold bytes that the launch leaves alone */
    StridedSet all_read, all_written, all_updated; /* for its footprint, with what the lists cut short */
    const Footprint *observed;                     /* instead, if the proof is by a precedent */
} ProvedBuffer;

typedef struct Proof {
    const Module *module;    /* whose table numbers the origins */
    OriginSet origins;       /* an access needs no guard if its pointer can come from none but these */
    ProvedProperties partly; /* of the others */
    bool is_brief;           /* each block is known to end, and soon */
    bool barriers_agree;     /* the threads of a block always wait at the same one */
    bool found_errors;       /* its precedent did, as in a LaunchResult */
    bool excuses_races;      /* that a precedent has reported, or did not look for */
    double work;             /* in steps of one thread, of which only those towards an address or a branch count */
    VEC(const ProvedBuffer *) buffers;
    /* It holds only if no pointer that is looked up at run time leads to these origins' buffers. A guard that finds one
     * sets the flag, and the launch must then run again with no proof. */
    OriginSet assumed_apart;
    atomic_bool *pointers_meet;
} Proof;

/* Holds what it has proved of one kernel, since launches repeat. Like the kernel, it lives as long as the process. */
typedef struct Prover Prover;

/* What a proof may cost. Interpreting one block must cost no more than running `blocks_per_interpretation` with their
 * guards, so that many pay for it. Other interpretations draw on the kernel's credit of steps, which is worth less than
 * compiling it again. */
typedef struct {
    unsigned blocks_per_interpretation, credit;
    unsigned steps_before_skipping; /* the rest of a long loop, whose own indices then go unproved */
    bool may_assume_apart;          /* see Proof, until the kernel shows otherwise */
    bool takes_no_leftovers;        /* see leftovers.h */
    Hasher *hasher;                 /* NULL if the device's memory cannot be read */
} ProofBudget;

Prover *prover_new(const CheckedKernel *kernel, ProofBudget budget);
void prover_free(Prover *prover); /* accepts NULL */

/* NULL if nothing could be proved. The result is good until the next call. */
const Proof *prove_launch(Prover *prover, const Launch *launch);

/* If the last launch's proof ran out of credit, what its guards then cost earns more, and it is tried again once that
 * has doubled. So proofs take a share of the time that they could save. */
void prover_note_guarded_time(Prover *prover, uint64_t nanoseconds);

/* Whether code with this table, which another process may have compiled, means the same by each origin. */
bool proof_fits_code(const Proof *proof, const Origin *origins, size_t count);

/* Once the launch has run: adds what was proved of the footprint's allocation, and marks those bytes as written. */
void proof_account(const Proof *proof, Footprint *footprint);

#endif
