/* program.h - what the tools that run a program share. */
#ifndef HEDDLE_CLI_TOOLS_PROGRAM_H
#define HEDDLE_CLI_TOOLS_PROGRAM_H

#include "cli/tools/flags.h"
#include "supervise/session.h"

/* The options of the run or the shell that this process is in. false, after saying why, if a variable is bad. */
bool tool_inherit_options(RunOptions *options);
/* Runs the words after the flags. */
int tool_run_program(const Flags *flags, const RunOptions *options, const Tool *tool);
/* The file that one of these flags names, with %p, %h and %q{VARIABLE} filled in, or NULL. The caller frees it. */
char *tool_take_path(Flags *flags, const char *names);
/* false, after saying so, if writing `path`, which may be NULL, would lose the program or one of its arguments. */
bool tool_may_write(const Flags *flags, const char *path);

#endif
