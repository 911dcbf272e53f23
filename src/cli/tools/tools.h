/* tools.h - the stand-ins for NVIDIA's tools. Each takes its name and the words after it, and returns an exit status.
 * They are written from the tools' published flags, and never start the real ones. */
#ifndef HEDDLE_CLI_TOOLS_TOOLS_H
#define HEDDLE_CLI_TOOLS_TOOLS_H

int tool_smi(const char *name, char **words);
int tool_sanitizer(const char *name, char **words);
int tool_nvprof(const char *name, char **words);
int tool_nsys(const char *name, char **words);
int tool_ncu(const char *name, char **words);

#endif
