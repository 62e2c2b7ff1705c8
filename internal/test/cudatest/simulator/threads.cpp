// This file runs a kernel one block at a time. The threads are coroutines that take turns,
// and give way wherever a GPU's would wait for each other.
#undef _FORTIFY_SOURCE // That setting forbids a jump to another stack.
#include <setjmp.h>
#include <ucontext.h>

#include <memory>

#include "device.cuh"

namespace {

struct Thread {
    std::unique_ptr<char[]> stack;
    jmp_buf resume;
    bool done;
    int exchanges;  // how often the thread has called across
    i64 offered[2]; // what it gave in the last two of those calls
} threads[1024];

jmp_buf scheduler;
Triple grid, block, place;
int current, running, waiting, barriers;
const Kernel *kernel;
const void *arguments;

// give_way returns to the scheduler, and comes back at the thread's next turn.
void give_way() {
    if (!_setjmp(threads[current].resume)) _longjmp(scheduler, 1);
}

void work() {
    for (;;) {
        kernel->run(arguments);
        threads[current].done = true;
        running--;
        give_way();
    }
}

// take_turn runs the current thread until it gives way. A thread gets its stack at its first turn.
void take_turn() {
    constexpr int stack_bytes = 32 << 10;
    Thread &t = threads[current];
    if (_setjmp(scheduler)) return;
    if (t.stack) _longjmp(t.resume, 1);
    t.stack.reset(new char[stack_bytes]);
    ucontext_t start;
    getcontext(&start);
    start.uc_stack.ss_sp = t.stack.get();
    start.uc_stack.ss_size = stack_bytes;
    makecontext(&start, work, 0);
    setcontext(&start);
}

} // namespace

Triple thread_index() { return {current % block.x, current / block.x % block.y, current / block.x / block.y}; }
Triple block_size() { return block; }
Triple block_index() { return place; }
Triple grid_size() { return grid; }

i64 across(i64 x, int bits) {
    Thread &t = threads[current], &other = threads[current ^ bits];
    const int turn = t.exchanges++;
    t.offered[turn % 2] = x;
    give_way();
    if (other.exchanges <= turn) __builtin_trap(); // Part of the warp has taken another branch.
    return other.offered[turn % 2];
}

void sync_block() {
    const int barrier = barriers;
    waiting++;
    if (waiting == running) {
        waiting = 0;
        barriers++;
    }
    do give_way();
    while (barriers == barrier);
}

void run_kernel(const Kernel &k, Triple g, Triple b, const void *a) {
    kernel = &k;
    grid = g;
    block = b;
    arguments = a;
    const int size = b.x * b.y * b.z;
    for (place.z = 0; place.z < g.z; place.z++)
        for (place.y = 0; place.y < g.y; place.y++)
            for (place.x = 0; place.x < g.x; place.x++) {
                for (int n = 0; n < size; n++) {
                    threads[n].done = false;
                    threads[n].exchanges = 0;
                }
                for (running = size; running > 0;)
                    for (current = 0; current < size; current++)
                        if (!threads[current].done) take_turn();
            }
}
