/* pools.c - the driver's memory pools. */
#include "api/driver/call.h"

FORWARD_FREELY(cuDeviceGetMemPool, cudaDeviceGetMemPool(pool, device), CUmemoryPool *pool, CUdevice device)
FORWARD_FREELY(cuDeviceSetMemPool, cudaDeviceSetMemPool(device, pool), CUdevice device, CUmemoryPool pool)
FORWARD_FREELY(cuMemPoolCreate, cudaMemPoolCreate(pool, (const cudaMemPoolProps *)properties), CUmemoryPool *pool,
               const CUmemPoolProps *properties)
FORWARD_FREELY(cuMemPoolDestroy, cudaMemPoolDestroy(pool), CUmemoryPool pool)
FORWARD_FREELY(cuMemPoolTrimTo, cudaMemPoolTrimTo(pool, bytes), CUmemoryPool pool, size_t bytes)
FORWARD_FREELY(cuMemPoolGetAttribute, cudaMemPoolGetAttribute(pool, (cudaMemPoolAttr)attribute, value),
               CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
FORWARD_FREELY(cuMemPoolSetAttribute, cudaMemPoolSetAttribute(pool, (cudaMemPoolAttr)attribute, value),
               CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
FORWARD_FREELY(cuMemPoolSetAccess, cudaMemPoolSetAccess(pool, (const cudaMemAccessDesc *)access, count),
               CUmemoryPool pool, const CUmemAccessDesc *access, size_t count)
FORWARD_FREELY(cuMemPoolGetAccess, cudaMemPoolGetAccess((cudaMemAccessFlags *)flags, pool, (cudaMemLocation *)location),
               CUmemAccess_flags *flags, CUmemoryPool pool, CUmemLocation *location)
FORWARD_FREELY(cuMemGetDefaultMemPool,
               cudaMemGetDefaultMemPool(pool, (cudaMemLocation *)location, (cudaMemAllocationType)type),
               CUmemoryPool *pool, CUmemLocation *location, CUmemAllocationType type)
FORWARD_FREELY(cuMemGetMemPool, cudaMemGetMemPool(pool, (cudaMemLocation *)location, (cudaMemAllocationType)type),
               CUmemoryPool *pool, CUmemLocation *location, CUmemAllocationType type)
FORWARD_FREELY(cuMemSetMemPool, cudaMemSetMemPool((cudaMemLocation *)location, (cudaMemAllocationType)type, pool),
               CUmemLocation *location, CUmemAllocationType type, CUmemoryPool pool)
