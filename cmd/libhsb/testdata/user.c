// This program uses libhsb as a C model would, both well and badly. It prints each expectation that fails.
#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

#include <hsb.h>

static int failures;

static void expect(int holds, int line, const char *text) {
    if (holds) return;
    failures++;
    printf("line %d: not %s (last message: %s)\n", line, text, hsb_message());
}

#define EXPECT(x) expect(!!(x), __LINE__, #x)
#define OK(call) EXPECT((call) == HSB_OK)
#define FAILS(status, call, words) (EXPECT((call) == status), EXPECT(strstr(hsb_message(), words)))

// The ocean has 3x2 inner columns of 1e6 m2, with two wet levels of 10 m, at 5 degC and 30 psu.
enum { jpi = 5, jpj = 4, jpk = 3, jpt = 2 };
static double e3t[jpt][jpk][jpj][jpi], ts[jpt][2][jpk][jpj][jpi], tmask[jpk][jpj][jpi];
static double area[jpj][jpi], sun[jpj - 2][jpi - 2];
static const hsb_array mask_array = {tmask, HSB_FLOAT64, {jpi, jpj, jpk}};
static const hsb_array area_array = {area, HSB_FLOAT64, {jpi, jpj}};
static const hsb_array sun_array = {sun, HSB_FLOAT64, {jpi - 2, jpj - 2}};
static const hsb_state state = {
    .e3t = {e3t, HSB_FLOAT64, {jpi, jpj, jpk, jpt}},
    .ts = {ts, HSB_FLOAT64, {jpi, jpj, jpk, 2, jpt}},
    .Kmm = 2,
};

static void fill(void) {
    memset(e3t, 0xff, sizeof e3t); // These bytes are NaN.
    memset(ts, 0xff, sizeof ts);
    for (int j = 1; j < jpj - 1; j++)
        for (int i = 1; i < jpi - 1; i++) {
            area[j][i] = 1e6;
            sun[j - 1][i - 1] = 100;
            for (int k = 0; k < 2; k++) {
                tmask[k][j][i] = 1;
                e3t[1][k][j][i] = 10;
                ts[1][0][k][j][i] = 5;
                ts[1][1][k][j][i] = 30;
            }
        }
}

static hsb_budget *create(int ranks) {
    hsb_budget *b;
    OK(hsb_create(&b, jpi, jpj, jpk, 1, ranks));
    OK(hsb_set(b, "threads", 3));
    OK(hsb_put(b, "tmask", &mask_array));
    OK(hsb_put(b, "e1e2t", &area_array));
    OK(hsb_set(b, "rho0", 1000));
    OK(hsb_set(b, "cp", 4000));
    return b;
}

static double get(hsb_budget *b, const char *name) {
    double x;
    OK(hsb_get(b, name, &x));
    return x;
}

static void allreduce(hsb_budget *a, hsb_budget *b) {
    int64_t *x, *y;
    int m, n;
    OK(hsb_integers(a, &x, &m));
    OK(hsb_integers(b, &y, &n));
    EXPECT(m == n);
    EXPECT(n > 0);
    for (int i = 0; i < m && i < n; i++) x[i] = y[i] = x[i] + y[i];
}

static void two_ranks(void) {
    hsb_budget *a = create(2), *b = create(2);
    OK(hsb_start(a, &state));
    OK(hsb_start(b, &state));
    allreduce(a, b);
    OK(hsb_finish(a));
    OK(hsb_finish(b));
    EXPECT(get(a, "heat_J") == 2 * 12e7 * 5 * 4e6 && get(b, "salt_kg") == 2 * 12e7 * 30);

    OK(hsb_step(a, 60, &state));
    FAILS(HSB_BAD_CALL, hsb_finish(a), "sum of 1 ranks");

    ts[1][1][1][2][3] = 1e20;
    OK(hsb_step(a, 60, &state));
    fill();
    OK(hsb_step(b, 60, &state));
    allreduce(a, b);
    FAILS(HSB_BAD_CELL, hsb_finish(a), "i=4, j=3, k=2");
    FAILS(HSB_OTHER_RANK, hsb_finish(b), "another rank");

    hsb_state unreadable = state;
    unreadable.e3t.values = mmap(NULL, sizeof e3t, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    FAILS(HSB_INTERNAL, hsb_step(a, 60, &unreadable), "pointer");
    OK(hsb_step(b, 60, &state));
    allreduce(a, b);
    EXPECT(hsb_finish(a) == HSB_INTERNAL);
    EXPECT(hsb_finish(b) == HSB_OTHER_RANK);

    OK(hsb_put(a, "qsr", &sun_array));
    OK(hsb_step(a, 60, &state));
    OK(hsb_step(b, 60, &state));
    allreduce(a, b);
    OK(hsb_finish(a));
    OK(hsb_finish(b));
    EXPECT(get(b, "heat_residual_W_m2") == -50 && get(a, "elapsed_s") == 60);
    OK(hsb_destroy(a));
    OK(hsb_destroy(b));
}

static void checkpoints(void) {
    hsb_budget *a = create(1), *b = create(1);
    const void *bytes;
    size_t size;
    OK(hsb_start(a, &state));
    OK(hsb_finish(a));
    OK(hsb_put(a, "qsr", &sun_array));
    OK(hsb_step(a, 60, &state));
    OK(hsb_finish(a));
    OK(hsb_checkpoint(a, &bytes, &size));
    OK(hsb_restore(b, bytes, size - 1));
    OK(hsb_start(b, &state));
    FAILS(HSB_BAD_CHECKPOINT, hsb_finish(b), "damaged");
    OK(hsb_restore(b, bytes, size));
    OK(hsb_start(b, &state));
    OK(hsb_finish(b));
    EXPECT(get(b, "bgfrchfx") == 100);
    FAILS(HSB_BAD_CHECKPOINT, hsb_save(a, "/no such folder/budget"), "no such folder");
    OK(hsb_destroy(a));
    OK(hsb_destroy(b));
}

static void bad_handles(void) {
    hsb_budget *b = create(1);
    double x = 0;
    FAILS(HSB_BAD_CALL, hsb_put(b, NULL, NULL), "no array");
    FAILS(HSB_BAD_CALL, hsb_start(b, NULL), "no array");
    FAILS(HSB_BAD_CALL, hsb_get(b, "heat_J", NULL), "NULL");
    EXPECT(hsb_finish(b) == HSB_BAD_CALL);
    FAILS(HSB_GPU, hsb_use_gpu(b, 99, NULL), "no GPU");
    OK(hsb_destroy(b));
    OK(hsb_destroy(NULL));
    FAILS(HSB_BAD_CALL, hsb_get(b, "heat_J", &x), "destroyed");
    EXPECT(isnan(x));
    EXPECT(hsb_destroy(b) == HSB_BAD_CALL);
    EXPECT(hsb_create(NULL, 1, 1, 1, 0, 1) == HSB_BAD_CALL);
}

static pthread_t main_thread;
static volatile sig_atomic_t signal_on_other_thread;

static void use_much_stack(int signal) {
    if (!pthread_equal(pthread_self(), main_thread)) signal_on_other_thread = 1;
    volatile char room[1 << 15];
    for (size_t i = 0; i < sizeof room; i += 64) room[i] = (char)signal;
}

// A model that traps NaN, rounds upward, flushes to zero and has a timer gets the same bits.
static void unusual_thread_state(void) {
    ts[1][0][0][1][1] = 0.1;
    memset(sun, 0, sizeof sun);
    sun[0][0] = 1e-310;
    double heat[2], input[2];
    for (int n = 0; n < 2; n++) {
        hsb_budget *b = create(1);
        OK(hsb_start(b, &state));
        OK(hsb_finish(b));
        for (int step = 0; step < 2000; step++) {
            OK(hsb_put(b, "qsr", &sun_array));
            OK(hsb_step(b, 1e6, &state));
            OK(hsb_finish(b));
        }
        heat[n] = get(b, "mean_temperature");
        input[n] = get(b, "frc_t");
        hsb_destroy(b);
        EXPECT(n == 0 || fegetround() == FE_UPWARD);
        fesetround(FE_UPWARD);
        feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW);
#ifdef __x86_64__
        __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040); // This flushes subnormal numbers to zero.
#endif
        signal(SIGALRM, use_much_stack);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    fesetenv(FE_DFL_ENV);
    EXPECT(heat[0] == heat[1] && input[0] == input[1] && input[0] > 0 && !signal_on_other_thread);
}

static void stretch_and_marks(void) {
    static double profile[jpk] = {1, 3, 0}, r3t[jpj][jpi];
    hsb_state at_rest = state;
    at_rest.e3t = (hsb_array){profile, HSB_FLOAT64, {jpk}};
    hsb_more more = {.r3t = {r3t, HSB_FLOAT64, {jpi, jpj}}};
    hsb_budget *b = create(1);
    OK(hsb_set(b, "max_operators", 1));
    OK(hsb_start_with(b, &at_rest, &more));
    OK(hsb_finish(b));

    r3t[1][1] = 0.25; // This adds 1e6 m3 at 5 degC.
    OK(hsb_mark_state(b, "tide", &at_rest, &more));
    OK(hsb_step_with(b, 10, &at_rest, &more));
    OK(hsb_finish(b));
    EXPECT(get(b, "volume_m3") == 25e6 && get(b, "tide.heat_source_W_m2") == 5 * 4e6 / 60);

    r3t[1][1] = -2;
    OK(hsb_step_with(b, 10, &at_rest, &more));
    FAILS(HSB_BAD_CELL, hsb_finish(b), "e3t (1 + r3t) is -1 in the wet cell i=2, j=2, k=1");
    FAILS(HSB_BAD_CALL, hsb_add_tracer(b, "dye"), "too late");
    hsb_destroy(b);
}

int main(void) {
    main_thread = pthread_self();
    fill();
    EXPECT(strstr(hsb_version(), "hsbdiag"));
    two_ranks();
    checkpoints();
    stretch_and_marks();
    bad_handles();
    unusual_thread_state();
    return failures != 0;
}
