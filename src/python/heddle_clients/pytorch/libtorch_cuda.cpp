// libtorch_cuda.cpp - gives a PyTorch that was built without CUDA what its libc10_cuda.so and libtorch_cuda.so would:
// an allocator, streams, a device guard and generators. It has no operators that touch elements; operators.py has
// those. cpu_only.py builds it against the user's own torch.
#include <ATen/EmptyTensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/cuda/CUDAContextLight.h>
#include <ATen/cuda/CUDAGeneratorImpl.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <c10/cuda/impl/CUDAGuardImpl.h>
#include <torch/library.h>

#include <array>
#include <map>
#include <mutex>

// From src/api/tensors/tensors.h.
extern "C" void *heddle_tensor_allocate(size_t bytes, int device, cudaStream_t stream);
extern "C" void heddle_tensor_free(void *pointer, size_t bytes, int device, cudaStream_t stream);

template <typename T> using ByDevice = std::array<T, C10_COMPILE_TIME_MAX_GPUS>;

namespace c10::cuda {

void c10_cuda_check_implementation(int32_t status, const char *, const char *, uint32_t, bool) {
    if (!status) return;
    (void)cudaGetLastError();
    throw AcceleratorError({__func__, __FILE__, __LINE__}, status,
                           str("CUDA error: ", cudaGetErrorString((cudaError_t)status)));
}

const char *get_cuda_check_suffix() noexcept { return ""; }
void warn_or_error_on_sync() {}

DeviceIndex device_count() noexcept {
    int count = 0;
    return cudaGetDeviceCount(&count) ? 0 : (DeviceIndex)count;
}

cudaError_t GetDevice(DeviceIndex *device) {
    int ordinal = 0;
    cudaError_t status = cudaGetDevice(&ordinal);
    *device = (DeviceIndex)ordinal;
    return status;
}

DeviceIndex current_device() {
    DeviceIndex device;
    C10_CUDA_CHECK(GetDevice(&device));
    return device;
}

cudaError_t SetDevice(DeviceIndex device, bool) {
    DeviceIndex current;
    return !GetDevice(&current) && current == device ? cudaSuccess : cudaSetDevice(device);
}

DeviceIndex ExchangeDevice(DeviceIndex device) {
    DeviceIndex old = current_device();
    set_device(device);
    return old;
}

DeviceIndex device_count_ensure_non_zero() { return device_count(); }
cudaError_t GetDeviceCount(int *count) { return cudaGetDeviceCount(count); }
cudaError_t MaybeSetDevice(DeviceIndex device) { return SetDevice(device); }
DeviceIndex MaybeExchangeDevice(DeviceIndex device) { return ExchangeDevice(device); }
void set_device(DeviceIndex device, bool) { C10_CUDA_CHECK(SetDevice(device)); }
void SetTargetDevice() {}
void device_synchronize() { C10_CUDA_CHECK(cudaDeviceSynchronize()); }

static DeviceIndex or_current(DeviceIndex device) {
    TORCH_CHECK(device < device_count(), "CUDA error: invalid device ordinal");
    return device < 0 ? current_device() : device;
}

// A stream's id is its handle.
static thread_local ByDevice<cudaStream_t> current_streams;

cudaStream_t CUDAStream::stream() const { return (cudaStream_t)id(); }
void CUDAStream::synchronize() const { C10_CUDA_CHECK(cudaStreamSynchronize(stream())); }

bool CUDAStream::query() const {
    cudaError_t status = cudaStreamQuery(stream());
    if (status != cudaErrorNotReady) C10_CUDA_CHECK(status);
    return status == cudaSuccess;
}

CUDAStream getStreamFromExternal(cudaStream_t stream, DeviceIndex device) {
    return CUDAStream(Stream(Stream::UNSAFE, Device(kCUDA, or_current(device)), (StreamId)stream));
}

// Nothing destroys a stream, so as in PyTorch they come in turn from a small pool.
CUDAStream getStreamFromPool(int priority, DeviceIndex device) {
    struct Pool {
        std::array<cudaStream_t, 32> streams{};
        size_t taken = 0;
    };
    static std::mutex mutex;
    static std::map<std::pair<DeviceIndex, int>, Pool> pools;
    std::lock_guard lock(mutex);
    DeviceGuard guard(Device(kCUDA, device = or_current(device)));
    Pool &pool = pools[{device, priority}];
    cudaStream_t &stream = pool.streams[pool.taken++ % pool.streams.size()];
    if (!stream) C10_CUDA_CHECK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority));
    return getStreamFromExternal(stream, device);
}

CUDAStream getStreamFromPool(bool is_urgent, DeviceIndex device) { return getStreamFromPool(-int{is_urgent}, device); }
CUDAStream getDefaultCUDAStream(DeviceIndex device) { return getStreamFromExternal(nullptr, device); }
void setCurrentCUDAStream(CUDAStream stream) { current_streams[stream.device_index()] = stream.stream(); }
std::ostream &operator<<(std::ostream &out, const CUDAStream &stream) { return out << stream.unwrap(); }

CUDAStream getCurrentCUDAStream(DeviceIndex device) {
    return getStreamFromExternal(current_streams[or_current(device)], device);
}

namespace CUDACachingAllocator {

static void release(void *pointer) { heddle_tensor_free(pointer, 0, 0, nullptr); }

#define UNSUPPORTED                                                                                                    \
    {                                                                                                                  \
        TORCH_CHECK(false, "heddle's allocator has no ", __func__);                                                    \
    }

// Not every release has each of the last group, so those do not say `override`.
static struct ExactAllocator final
    : CUDAAllocator{void * raw_alloc(size_t bytes)
                               override{void *pointer = heddle_tensor_allocate(bytes, current_device(), nullptr);
TORCH_CHECK_WITH(OutOfMemoryError, pointer || !bytes, "CUDA out of memory. Tried to allocate ", bytes, " bytes.");
return pointer;
} // namespace CUDACachingAllocator

DataPtr allocate(size_t bytes) override {
    void *pointer = raw_alloc(bytes);
    return {pointer, pointer, release, Device(kCUDA, current_device())};
}

void copy_data(void *to, const void *from, size_t bytes) const override {
    C10_CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, getCurrentCUDAStream()));
}

cudaError_t memcpyAsync(void *to, int, const void *from, int, size_t bytes, cudaStream_t stream, bool) override {
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

void *raw_alloc_with_stream(size_t bytes, cudaStream_t) override { return raw_alloc(bytes); }
void raw_delete(void *pointer) override { release(pointer); }
DeleterFnPtr raw_deleter() const override { return release; }
std::string name() override { return "pluggable"; }
bool initialized() override { return true; }
bool isEnabled() const override { return true; }
void init(int) override {}
void enable(bool) override {}
void emptyCache(MempoolId_t) override {}
void recordStream(const DataPtr &, CUDAStream) override {}
void enablePeerAccess(DeviceIndex, DeviceIndex) override {}

// clang-format off
    DeviceStats getDeviceStats(DeviceIndex) UNSUPPORTED
    void resetAccumulatedStats(DeviceIndex) UNSUPPORTED
    void resetPeakStats(DeviceIndex) UNSUPPORTED
    double getMemoryFraction(DeviceIndex) UNSUPPORTED
    void setMemoryFraction(double, DeviceIndex) UNSUPPORTED
    std::vector<StreamSegmentSize> getExpandableSegmentSizes(DeviceIndex) UNSUPPORTED
    void cacheInfo(DeviceIndex, size_t *) UNSUPPORTED
    void *getBaseAllocation(void *, size_t *) UNSUPPORTED
    SnapshotInfo snapshot(MempoolId_t, bool) UNSUPPORTED
    void beginAllocateToPool(DeviceIndex, MempoolId_t, std::function<bool(cudaStream_t)>) UNSUPPORTED
    void endAllocateToPool(DeviceIndex, MempoolId_t) UNSUPPORTED
    void releasePool(DeviceIndex, MempoolId_t) UNSUPPORTED
    ShareableHandle shareIpcHandle(void *) UNSUPPORTED
    std::shared_ptr<void> getIpcDevPtr(std::string) UNSUPPORTED
    void recordHistory(bool, CreateContextFn, size_t, RecordContext, bool, const std::vector<std::string> &) UNSUPPORTED
    void attachOutOfMemoryObserver(OutOfMemoryObserver) UNSUPPORTED
    void attachOomRejectionObserver(std::function<void(int64_t, size_t, size_t, size_t)>) UNSUPPORTED
    void attachAllocatorTraceTracker(AllocatorTraceTracker) UNSUPPORTED
    std::shared_ptr<AllocatorState> getCheckpointState(DeviceIndex, MempoolId_t) UNSUPPORTED
    CheckpointDelta setCheckpointPoolState(DeviceIndex, std::shared_ptr<AllocatorState>) UNSUPPORTED
// clang-format on
} // namespace c10::cuda
exact_allocator;

static struct PinnedAllocator final : Allocator {
    DataPtr allocate(size_t bytes) override {
        void *pointer = nullptr;
        C10_CUDA_CHECK(cudaMallocHost(&pointer, bytes));
        return {pointer, pointer, release, kCPU};
    }

    DeleterFnPtr raw_deleter() const override { return release; }
    void copy_data(void *to, const void *from, size_t bytes) const override { default_copy_data(to, from, bytes); }
} pinned_allocator;

std::atomic<CUDAAllocator *> allocator = &exact_allocator;

} // namespace CUDACachingAllocator
} // namespace c10::cuda

C10_REGISTER_GUARD_IMPL(CUDA, c10::cuda::impl::CUDAGuardImpl)

namespace at {

static const DispatchKeySet on_cuda(DispatchKey::CUDA);

CUDAGeneratorImpl::CUDAGeneratorImpl(DeviceIndex device)
    : CUDAGeneratorImpl(device, make_intrusive<CUDAGeneratorState>()) {}
CUDAGeneratorImpl::CUDAGeneratorImpl(DeviceIndex device, c10::intrusive_ptr<CUDAGeneratorState> state)
    : GeneratorImpl(Device(kCUDA, device), on_cuda), state_(std::move(state)) {}

DeviceType CUDAGeneratorImpl::device_type() { return kCUDA; }
uint64_t CUDAGeneratorImpl::current_seed() const { return state_->seed_; }
uint64_t CUDAGeneratorImpl::get_offset() const { return state_->philox_offset_per_thread_; }
uint64_t CUDAGeneratorImpl::philox_offset_per_thread() const { return get_offset(); }
void CUDAGeneratorImpl::set_offset(uint64_t offset) { state_->philox_offset_per_thread_ = offset; }
void CUDAGeneratorImpl::set_philox_offset_per_thread(uint64_t offset) { set_offset(offset); }

void CUDAGeneratorImpl::set_current_seed(uint64_t seed) {
    state_->seed_ = seed;
    set_offset(0);
}

uint64_t CUDAGeneratorImpl::seed() {
    set_current_seed(c10::detail::getNonDeterministicRandom(true));
    return current_seed();
}

std::pair<uint64_t, uint64_t> CUDAGeneratorImpl::philox_engine_inputs(uint64_t increment) {
    uint64_t offset = get_offset();
    set_offset(offset + (increment + 3) / 4 * 4);
    return {current_seed(), offset};
}

PhiloxCudaState CUDAGeneratorImpl::philox_cuda_state(uint64_t increment) {
    auto [seed, offset] = philox_engine_inputs(increment);
    return {seed, offset};
}

c10::intrusive_ptr<TensorImpl> CUDAGeneratorImpl::get_state() const {
    const uint64_t words[] = {current_seed(), get_offset()};
    TensorBase state = detail::empty_cpu({sizeof words}, kByte);
    memcpy(state.data_ptr(), words, sizeof words);
    return state.getIntrusivePtr();
}

void CUDAGeneratorImpl::set_state(const TensorImpl &state) {
    uint64_t words[2];
    detail::check_rng_state(state);
    TORCH_CHECK(state.numel() == sizeof words, "RNG state is wrong size");
    memcpy(words, state.data(), sizeof words);
    set_current_seed(words[0]);
    set_offset(words[1]);
}

void CUDAGeneratorImpl::graphsafe_set_state(const c10::intrusive_ptr<GeneratorImpl> &other) {
    TORCH_CHECK(other->device().is_cuda(), "Expected a CUDA Generator");
    state_ = static_cast<CUDAGeneratorImpl &>(*other).state_;
}

c10::intrusive_ptr<GeneratorImpl> CUDAGeneratorImpl::graphsafe_get_state() const {
    return make_intrusive<CUDAGeneratorImpl>(device().index(), state_);
}

CUDAGeneratorImpl *CUDAGeneratorImpl::clone_impl() const {
    return new CUDAGeneratorImpl(device().index(), make_intrusive<CUDAGeneratorState>(current_seed(), get_offset()));
}

namespace cuda {

Generator detail::createCUDAGenerator(DeviceIndex device) {
    return make_generator<CUDAGeneratorImpl>(c10::cuda::or_current(device));
}

const Generator &detail::getDefaultCUDAGenerator(DeviceIndex device) {
    static const ByDevice<Generator> generators = [] {
        ByDevice<Generator> made;
        for (DeviceIndex i = 0; i < c10::cuda::device_count(); i++) (made[i] = createCUDAGenerator(i)).seed();
        return made;
    }();
    return generators[c10::cuda::or_current(device)];
}

// For bindings.py, which has no other way to the default generators.
extern "C" void heddle_share_default_generator(GeneratorImpl *generator) {
    generator->graphsafe_set_state(detail::getDefaultCUDAGenerator(generator->device().index()).getIntrusivePtr());
}

cudaDeviceProp *getDeviceProperties(DeviceIndex device) {
    static std::vector<cudaDeviceProp> all = [] {
        std::vector<cudaDeviceProp> read(c10::cuda::device_count());
        for (size_t i = 0; i < read.size(); i++) C10_CUDA_CHECK(cudaGetDeviceProperties(&read[i], (int)i));
        return read;
    }();
    return &all[c10::cuda::or_current(device)];
}

bool canDeviceAccessPeer(DeviceIndex device, DeviceIndex peer) {
    int can = 0;
    C10_CUDA_CHECK(cudaDeviceCanAccessPeer(&can, device, peer));
    return can;
}

cudaDeviceProp *getCurrentDeviceProperties() { return getDeviceProperties(-1); }
int warp_size() { return getCurrentDeviceProperties()->warpSize; }
Allocator *getCUDADeviceAllocator() { return c10::cuda::CUDACachingAllocator::get(); }

// Later releases have a parameter.
[[maybe_unused]] static cublasHandle_t blas_handle() {
    static thread_local cublasHandle_t handle;
    TORCH_CHECK(handle || cublasCreate(&handle) == CUBLAS_STATUS_SUCCESS, "CUDA error when calling cublasCreate");
    cublasSetStream(handle, c10::cuda::getCurrentCUDAStream());
    return handle;
}
cublasHandle_t getCurrentCUDABlasHandle(bool) { return blas_handle(); }
cublasHandle_t getCurrentCUDABlasHandle() { return blas_handle(); }

namespace blas {
const char *_cublasGetErrorEnum(cublasStatus_t status) { return cublasGetStatusName(status); }
} // namespace blas

} // namespace cuda

struct CUDAHooks final : CUDAHooksInterface {
    explicit CUDAHooks(CUDAHooksArgs) {}
    void init() const override {}
    bool hasCUDA() const override { return true; }
    bool isBuilt() const override { return true; }
    bool isAvailable() const override { return true; }
    bool hasPrimaryContext(DeviceIndex) const override { return true; }
    std::string showConfig() const override { return "  - CUDA on heddle\n"; }
    int getNumGPUs() const override { return c10::cuda::device_count(); }
    DeviceIndex deviceCount() const override { return c10::cuda::device_count(); }
    DeviceIndex getCurrentDevice() const override { return c10::cuda::current_device(); }
    DeviceIndex current_device() const override { return c10::cuda::current_device(); }
    Allocator *getCUDADeviceAllocator() const override { return cuda::getCUDADeviceAllocator(); }
    Allocator *getPinnedMemoryAllocator() const override { return &c10::cuda::CUDACachingAllocator::pinned_allocator; }
    Generator getNewGenerator(DeviceIndex device) const override { return cuda::detail::createCUDAGenerator(device); }

    const Generator &getDefaultGenerator(DeviceIndex device) const override {
        return cuda::detail::getDefaultCUDAGenerator(device);
    }

    void deviceSynchronize(DeviceIndex device) const override {
        DeviceGuard guard(Device(kCUDA, device));
        c10::cuda::device_synchronize();
    }

    Device getDeviceFromPtr(void *pointer) const override { return {kCUDA, (DeviceIndex)attributes(pointer).device}; }
    bool isPinnedPtr(const void *pointer) const override { return attributes(pointer).type == cudaMemoryTypeHost; }

    static cudaPointerAttributes attributes(const void *pointer) {
        cudaPointerAttributes found{};
        C10_CUDA_CHECK(cudaPointerGetAttributes(&found, pointer));
        return found;
    }
};
REGISTER_CUDA_HOOKS(CUDAHooks);

using std::optional;

static Tensor new_tensor(IntArrayRef sizes, optional<ScalarType> type, optional<Layout>, optional<Device> device,
                         optional<bool> is_pinned, optional<MemoryFormat> format) {
    TORCH_CHECK(!is_pinned.value_or(false), "Only dense CPU tensors can be pinned");
    OptionalDeviceGuard guard(device);
    return detail::empty_generic(sizes, cuda::getCUDADeviceAllocator(), on_cuda, dtype_or_default(type), format);
}

static Tensor new_strided_tensor(IntArrayRef sizes, IntArrayRef strides, optional<ScalarType> type, optional<Layout>,
                                 optional<Device> device, optional<bool>) {
    OptionalDeviceGuard guard(device);
    return detail::empty_strided_generic(sizes, strides, cuda::getCUDADeviceAllocator(), on_cuda,
                                         dtype_or_default(type));
}

static Tensor new_zeros(IntArrayRef sizes, optional<ScalarType> type, optional<Layout> layout, optional<Device> device,
                        optional<bool> is_pinned) {
    return new_tensor(sizes, type, layout, device, is_pinned, {}).zero_();
}

static void grow(const Storage &storage, size_t bytes) {
    if (bytes <= storage.nbytes()) return;
    TORCH_CHECK(storage.resizable(), "Trying to resize storage that is not resizable");
    DeviceGuard guard(storage.device());
    DataPtr larger = storage.allocator()->allocate(bytes);
    storage.allocator()->copy_data(larger.get(), storage.data(), storage.nbytes());
    storage.set_data_ptr_noswap(std::move(larger));
    storage.set_nbytes(bytes);
}

static const Tensor &resize(const Tensor &tensor, IntArrayRef sizes, optional<MemoryFormat> format) {
    TensorImpl *impl = tensor.unsafeGetTensorImpl();
    if (tensor.sizes() == sizes && !format) return tensor;
    size_t bytes = detail::computeStorageNbytesContiguous(sizes, tensor.itemsize(), tensor.storage_offset());
    if (c10::multiply_integers(sizes)) grow(tensor.storage(), bytes);
    impl->set_sizes_contiguous(sizes);
    if (format) impl->empty_tensor_restride(*format);
    return tensor;
}

static Tensor &set_to_nothing(Tensor &tensor) { return tensor.set_(tensor.new_empty({0})); }
static void record_stream(Tensor &, Stream) {}

static void as_on_cpu(const c10::OperatorHandle &op, torch::jit::Stack *stack) {
    op.redispatchBoxed(DispatchKeySet(DispatchKey::CPU), stack);
}

TORCH_LIBRARY_IMPL(aten, CUDA, library) {
    c10::SetAllocator(kCUDA, cuda::getCUDADeviceAllocator());
    library.impl("empty.memory_format", new_tensor);
    library.impl("empty_strided", new_strided_tensor);
    library.impl("_efficientzerotensor", new_zeros);
    library.impl("resize_", resize);
    library.impl("set_", set_to_nothing);
    library.impl("record_stream", record_stream);
    for (const char *view :
         {"as_strided", "view", "_reshape_alias", "unfold", "view_as_real", "view_as_complex", "set_.source_Storage",
          "set_.source_Storage_storage_offset", "set_.source_Tensor", "is_set_to"})
        library.impl(view, torch::CppFunction::makeFromBoxedFunction<as_on_cpu>());
}

} // namespace at
