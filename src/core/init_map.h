/* init_map.h - which bytes of one allocation have been written. Used by one device operation at a time. */
#ifndef HEDDLE_CORE_INIT_MAP_H
#define HEDDLE_CORE_INIT_MAP_H

#include <stdbool.h>
#include <stdint.h>

enum { INIT_STRETCH_BYTES = 32 << 10 };

/* All zeroes is a map in which every byte is written. */
typedef struct {
    uint64_t *bits; /* bit (i % 64) of word (i / 64) is set if byte i is written. NULL: all are */
    uint64_t size;
    uint8_t *full; /* of a large map: for each stretch, whether it is known to be all written. May be NULL */
    /* For a copy of the bits on a GPU: the bytes around those that changed since it was made, or else since all were
     * unwritten. */
    uint64_t changed_from, changed_to;
    bool is_mirrored;
    uint64_t clearings; /* counts up whenever a written byte may have become unwritten */
} InitMap;

/* Makes maps of middling size cheaper to start, and dearer to use. For use before there is any. */
void init_maps_expect_little_use(void);
void init_map_start_unwritten(InitMap *map, uint64_t size);
/* Marks every byte as written, which frees the bits. */
void init_map_fill(InitMap *map);
/* Frees the bits if all are set, and says whether they were. */
bool init_map_settle(InitMap *map);
/* Brings the bits back, all set, if the map has none, so that some can be cleared. */
void init_map_expand(InitMap *map, uint64_t size);
void init_map_set(InitMap *map, uint64_t offset, uint64_t length);
/* The map must have its bits: see init_map_expand. */
void init_map_clear(InitMap *map, uint64_t offset, uint64_t length);
/* For whoever may have cleared bits of these bytes by hand. */
void init_map_overwritten(InitMap *map, uint64_t from, uint64_t to);
/* Marks these stretches of a large map as written, but leaves their bits as they are. Only for a map whose bits nothing
 * else reads, unless it has first had them spelt out. */
void init_map_imply(InitMap *map, uint64_t first, uint64_t count);
void init_map_spell_out(InitMap *map, uint64_t from, uint64_t to);
/* The first byte in [from, to) that is written (or is not), or `to`. */
uint64_t init_map_next(const InitMap *map, uint64_t from, uint64_t to, bool written);

#endif
