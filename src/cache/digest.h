/* digest.h - names things by their bytes, and tells whether a stored file is still what was stored. */
#ifndef HEDDLE_CACHE_DIGEST_H
#define HEDDLE_CACHE_DIGEST_H

#include "base/text.h"

enum { DIGEST_LENGTH = 32 };
typedef struct {
    char hex[DIGEST_LENGTH + 1];
} Digest;

Digest digest_of(const Text *bytes);
/* "" if the file cannot be read. */
Digest digest_of_file(const char *path);

/* Writes the bytes whole, and after them a seal: the format's version, and a digest of the bytes and the key.
 * false, with errno. */
bool sealed_write(const char *path, const Digest *key, const Text *bytes);
/* Fills the empty `bytes`. false if the file is missing, damaged, or of another key or version. */
bool sealed_read(const char *path, const Digest *key, Text *bytes);

#endif
