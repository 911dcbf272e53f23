/* commands.h - the commands, each of which takes the words after its name, and returns heddle's exit status. */
#ifndef HEDDLE_CLI_COMMANDS_H
#define HEDDLE_CLI_COMMANDS_H

#include "options/options.h"

int command_run(int argc, char **argv);
int command_cc(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_exec(int argc, char **argv);
int command_shell(int argc, char **argv);

/* exec.c: gives this process the environment of `heddle exec`, and returns the command's path, which the caller frees.
 * NULL: `error` says why. */
char *exec_prepare(const RunOptions *options, const char *command, DeviceChoice *device, Text *error);

/* gpu_toolkit.c: makes a tree in the cache that is NVIDIA's toolkit but for nvcc and the runtime, which are heddle's.
 * NULL, with errno, if it cannot. The caller frees it. */
char *gpu_toolkit(const char *nvcc);
/* A link to the driver's proxy, beside one to the driver that it stands in front of. NULL if there can be none. */
char *gpu_proxy(void);

#endif
