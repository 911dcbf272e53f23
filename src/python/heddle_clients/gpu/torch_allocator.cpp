// Passes the trace of PyTorch's caching allocator on to heddle. Only C++ can listen to it, so torch.py builds this.
#include <c10/cuda/CUDACachingAllocator.h>

using Take = void(const char *name, uint64_t base, uint64_t size, int device);
using Return = void(const char *name, uint64_t base, bool sees_all);

extern "C" void attach(Take *take, Return *give_back) {
    c10::cuda::CUDACachingAllocator::attachAllocatorTraceTracker([=](const auto &entry) {
        if (entry.action_ == entry.ALLOC) take("PyTorch", entry.addr_, entry.size_, entry.device_);
        if (entry.action_ == entry.FREE_REQUESTED) give_back("PyTorch", entry.addr_, true);
    });
}
