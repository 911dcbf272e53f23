/* traffic.h - what one warp's access costs on an NVIDIA GPU, by its programming guides and by timing one. */
#ifndef HEDDLE_OBSERVE_TRAFFIC_H
#define HEDDLE_OBSERVE_TRAFFIC_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t moved; /* the 32-byte sectors that hold any byte asked for */
    uint32_t used;  /* how many those bytes would fill */
} Sectors;

typedef struct {
    uint32_t passes;    /* a cycle each */
    uint32_t conflicts; /* those of them that other addresses would save */
    uint32_t ways;      /* the most words that one bank must serve in turn */
} BankUse;

/* Each lane in `lanes` asks for `bytes` bytes at its address. */
Sectors count_sectors(const uint64_t *addresses, uint32_t lanes, uint32_t bytes);
BankUse count_bank_use(const uint64_t *addresses, uint32_t lanes, uint32_t bytes, bool is_load);
/* The same for ldmatrix and its kin, which serve each matrix of eight rows by itself. */
BankUse count_bank_use_of_rows(const uint64_t *addresses, uint32_t lanes, uint32_t bytes);

#endif
