// This program takes the steps of a small model that fills its core. It prints how often the library's own threads
// have woken, and the number of steps. They have no work, so only Go's monitor thread can wake often.
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

#include <hsb.h>

// wakings counts the times that the other threads of this process have woken and gone back to sleep.
static long wakings(void) {
    struct rusage all, own;
    getrusage(RUSAGE_THREAD, &own);
    getrusage(RUSAGE_SELF, &all);
    return all.ru_nvcsw - own.ru_nvcsw;
}

static void work_for(double seconds) {
    const clock_t end = clock() + seconds * CLOCKS_PER_SEC;
    while (clock() < end) continue;
}

int main(void) {
    enum { steps = 1000 };
    const double one = 1;
    const hsb_array cell = {&one, HSB_FLOAT64, {1, 1, 1}};
    const hsb_state state = {.e3t = cell, .temperature = cell, .salinity = cell};
    hsb_budget *b;
    hsb_create(&b, 1, 1, 1, 0, 1);
    hsb_put(b, "tmask", &cell);
    hsb_put(b, "e1e2t", &cell);
    hsb_start(b, &state);
    int status = hsb_finish(b);

    const long before = wakings();
    for (int step = 0; step < steps && status == HSB_OK; step++) {
        work_for(0.5e-3);
        hsb_step(b, 60, &state);
        status = hsb_finish(b);
    }
    if (status != HSB_OK) puts(hsb_message());
    else printf("%ld %d\n", wakings() - before, steps);
    return status;
}
