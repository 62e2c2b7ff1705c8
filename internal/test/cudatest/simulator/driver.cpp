// This file stands in for libcuda, and runs the kernels on the processor. A stream does its
// work as late as it may, so that a missing wait shows as a wrong result.
#include <dlfcn.h>

#include <chrono>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "device.cuh"

namespace {

enum { success, invalid_value, out_of_memory, invalid_context = 201, not_found = 500, unknown = 999 };

// These are the numbers that cuda.h gives to some attributes, and to one kind of memory.
constexpr int attribute_major = 75, memory_type = 2, range_start = 11, range_size = 12, device_memory = 2;

struct Stream {
    std::deque<std::function<void()>> queue;
    u64 done = 0;

    u64 end() const { return done + queue.size(); }
    void run_to(u64 position) {
        while (done < position) {
            const auto work = std::move(queue.front());
            queue.pop_front();
            done++;
            work();
        }
    }
};

struct Event {
    Stream *stream;
    u64 position;
    std::chrono::steady_clock::time_point time;
};

struct Allocation {
    size_t bytes;
    bool pinned;
};

std::mutex lock;
thread_local int contexts;
std::map<const char *, Allocation> allocations;
std::map<const void *, Stream> streams;
i64 live;               // how many things have been made and not released
i64 calls_left = -1;    // how many calls succeed before one fails, or -1 if none is to fail
i64 memory = 1ll << 32; // the size of the device's memory [bytes]
i64 used;               // [bytes]

// The handle 2 stands for the calling thread's own stream, which is kept under a thread-local address.
Stream &stream(void *handle) { return streams[handle == (void *)2 ? &contexts : handle]; }

void finish_all() {
    for (auto &[_, s] : streams) s.run_to(s.end());
}

// find returns the allocation that holds some bytes, or null.
const std::pair<const char *const, Allocation> *find(const void *start, size_t bytes, bool pinned) {
    auto a = allocations.upper_bound((const char *)start);
    if (a == allocations.begin()) return nullptr;
    --a;
    return (const char *)start + bytes <= a->first + a->second.bytes && a->second.pinned == pinned ? &*a : nullptr;
}

int allocate(void **to, size_t bytes, bool pinned) {
    if (bytes == 0) return invalid_value;
    if (!pinned && used + (i64)bytes > memory) return out_of_memory;
    *to = memset(malloc(bytes), 0xff, bytes);
    allocations[(char *)*to] = {bytes, pinned};
    if (!pinned) used += bytes;
    live++;
    return success;
}

int release(void *start, bool pinned) {
    const auto a = find(start, 1, pinned);
    if (!a || a->first != start) return invalid_value;
    finish_all();
    if (!pinned) used -= a->second.bytes;
    live--;
    allocations.erase((char *)start);
    free(start);
    return success;
}

// enter makes a call, unless it is the one that is to fail. A release takes effect even so.
template <class Body> int enter(Body body, bool needs_context = true, bool releases = false) {
    std::lock_guard guard(lock);
    if (needs_context && contexts == 0) return invalid_context;
    const bool fails = calls_left >= 0 && calls_left-- == 0;
    const int result = fails && !releases ? unknown : body();
    return fails ? unknown : result;
}

} // namespace

// These make the body of a function. A CALL needs a context, and an EARLY call does not.
// A RELEASE needs none either, and takes effect even when it is made to fail.
#define CALL(...) { return enter([&]() -> int { __VA_ARGS__; return success; }); }
#define EARLY(...) { return enter([&]() -> int { __VA_ARGS__; return success; }, false); }
#define RELEASE(...) { return enter([&]() -> int { __VA_ARGS__; return success; }, false, true); }

extern "C" {

// Tests control the simulator with these. Each of the first two sets a number, and returns its old value.
i64 simulator_fail(i64 after) { return std::exchange(calls_left, after); }
i64 simulator_memory(i64 bytes) { return std::exchange(memory, bytes); }
i64 simulator_live(i64) { return live; }

int cuGetErrorString(int code, const char **text) {
    *text = code == out_of_memory ? "out of memory" : "simulated fault";
    return success;
}
int cuInit(unsigned) EARLY()
int cuDriverGetVersion(int *version) EARLY(*version = 11000)
int cuDeviceGetCount(int *count) EARLY(*count = 1)
int cuDeviceGet(int *device, int) EARLY(*device = 0)
int cuDeviceGetName(char *name, int room, int) EARLY(strncpy(name, "simulator", room))
int cuDeviceGetAttribute(int *value, int which, int) EARLY(*value = which == attribute_major ? 6 : 1)
int cuDevicePrimaryCtxRetain(void **context, int) EARLY(*context = &live; live++)
int cuDevicePrimaryCtxRelease_v2(int) RELEASE(live--)
int cuCtxPushCurrent_v2(void *) EARLY(contexts++)
int cuCtxPopCurrent_v2(void **) RELEASE(contexts--)

int cuModuleLoadData(std::string **module, const char *ptx) CALL(*module = new std::string(ptx); live++)
int cuModuleUnload(std::string *module) RELEASE(delete module; live--)
int cuModuleGetFunction(void **function, std::string *module, const char *name) CALL(
    Dl_info self;
    dladdr(&live, &self);
    *function = dlsym(dlopen(self.dli_fname, RTLD_NOW), ("kernel_" + std::string(name)).c_str());
    if (!*function || module->find(".entry " + std::string(name) + "(") == std::string::npos) return not_found)
int cuLaunchKernel(const Kernel *k, int gx, int gy, int gz, int bx, int by, int bz,
                   unsigned, void *s, void **, char **extra) CALL(
    const size_t bytes = *(size_t *)extra[3];
    const bool grid_fits = gx >= 1 && gy >= 1 && gz >= 1 && gy <= 65535 && gz <= 65535;
    if (bytes != k->argument_bytes || !grid_fits || bx * by * bz > 1024) return invalid_value;
    const std::vector<char> arguments(extra[1], extra[1] + bytes);
    stream(s).queue.push_back([=] { run_kernel(*k, {gx, gy, gz}, {bx, by, bz}, arguments.data()); }))

int cuMemGetInfo_v2(size_t *free, size_t *total) CALL(*free = memory - used, *total = memory)
int cuMemAlloc_v2(void **to, size_t bytes) CALL(return allocate(to, bytes, false))
int cuMemAllocHost_v2(void **to, size_t bytes) CALL(return allocate(to, bytes, true))
int cuMemFree_v2(void *start) RELEASE(return release(start, false))
int cuMemFreeHost(void *start) RELEASE(return release(start, true))
int cuMemsetD8Async(void *to, unsigned char x, size_t bytes, void *s) CALL(
    if (!find(to, bytes, false)) return invalid_value;
    stream(s).queue.push_back([=] { memset(to, x, bytes); }))
int cuMemcpyHtoDAsync_v2(void *to, const char *from, size_t bytes, void *s) CALL(
    if (!find(to, bytes, false)) return invalid_value;
    if (find(from, bytes, true)) stream(s).queue.push_back([=] { memcpy(to, from, bytes); });
    else stream(s).queue.push_back([=, copy = std::string(from, bytes)] { memcpy(to, copy.data(), bytes); }))
int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes, void *s) CALL(
    if (!find(from, bytes, false)) return invalid_value;
    stream(s).queue.push_back([=] { memcpy(to, from, bytes); });
    if (!find(to, bytes, true)) stream(s).run_to(stream(s).end()))
int cuPointerGetAttributes(unsigned count, const int *which, void **into, const void *address) CALL(
    const auto a = find(address, 1, false);
    for (unsigned n = 0; n < count; n++)
        if (which[n] == range_start) *(const void **)into[n] = a ? a->first : nullptr;
        else if (which[n] == range_size) *(size_t *)into[n] = a ? a->second.bytes : 0;
        else *(int *)into[n] = a && which[n] == memory_type ? device_memory : 0)

int cuStreamCreate(char **s, unsigned) CALL(*s = new char; live++)
int cuStreamDestroy_v2(char *s) RELEASE(stream(s).run_to(stream(s).end()); delete s; live--)
int cuStreamSynchronize(void *s) CALL(stream(s).run_to(stream(s).end()))
int cuStreamWaitEvent(void *s, Event *e, unsigned) CALL(
    if (e->stream) stream(s).queue.push_back([then = *e] { then.stream->run_to(then.position); }))
int cuEventCreate(Event **e, unsigned) CALL(*e = new Event{}; live++)
int cuEventDestroy_v2(Event *e) RELEASE(finish_all(); delete e; live--)
int cuEventRecord(Event *e, void *s) CALL(
    stream(s).queue.push_back([e] { e->time = std::chrono::steady_clock::now(); });
    e->stream = &stream(s);
    e->position = stream(s).end())
int cuEventSynchronize(Event *e) CALL(if (e->stream) e->stream->run_to(e->position))
int cuEventElapsedTime(float *milliseconds, Event *start, Event *end) CALL(
    *milliseconds = std::chrono::duration<float, std::milli>(end->time - start->time).count())
}
