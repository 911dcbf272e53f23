/* parse.h - PTX text to IR. */
#ifndef HEDDLE_PTX_PARSE_H
#define HEDDLE_PTX_PARSE_H

#include "ir/ir.h"

/* An instruction that the IR has no operation for becomes OP_OPAQUE, which can be written out again. A body that cannot
 * be read only gives its function a `problem`. NULL: `error` says why. */
Module *ptx_parse(const char *text, Text *error);

/* For the CPU: replaces each OP_OPAQUE by simpler instructions, or else by OP_UNKNOWN, which the verifier names if a
 * kernel that is launched needs it. false: the function is no valid PTX, and `error` says why. */
bool expand_opaque(Module *module, Function *function, Text *error);

/* For a GPU: puts that expansion before each cp.async, commit and wait, for the checks to see. Each itself stays, and
 * gets MOD_ASYNC. The function must not have had others inlined. */
bool describe_async_copies(Module *module, Function *function, Text *error);
/* Likewise for a GPU: makes plain accesses of the loads and stores that name a policy for the cache. */
bool drop_cache_policies(Module *module, Function *function, Text *error);
/* For messages: how much of an OP_OPAQUE's text names its family, such as `wmma.store`. */
int ptx_family_length(const Inst *inst);

/* These two tell PTX that no driver would take from PTX that heddle merely does not support. */
typedef enum { HEADER_VALID, HEADER_NO_VERSION, HEADER_LATER_VERSION, HEADER_NO_TARGET } HeaderFault;
/* A module starts with `.version` and then `.target`. `error` says what is wrong. */
HeaderFault ptx_check_header(const char *text, Text *error);
/* false if an instruction has a name that the ISA lacks; `error` says which. */
bool ptx_check_instruction_names(const Module *module, Text *error);

#endif
