/* hsb.h: the heat, salt and volume budget of an ocean model, from inside it.
 *
 * The library needs no NetCDF and no MPI, and uses one thread unless it is asked
 * for more. Its results have the same bits on any decomposition or processor.
 *
 *     hsb_create(&b, jpi, jpj, jpk, halo, ranks);
 *     hsb_put(b, "tmask", &tmask);
 *     hsb_put(b, "e1e2t", &area);
 *     hsb_start(b, &state);        and then the global sum
 *     each step:
 *         hsb_put(b, "qns", &qns);
 *         hsb_step(b, dt, &state); and then the global sum
 *         hsb_get(b, "bgtemper", &drift);
 *
 * The global sum is the model's own:
 *
 *     hsb_integers(b, &sums, &count);
 *     MPI_Allreduce(MPI_IN_PLACE, sums, count, MPI_INT64_T, MPI_SUM, comm);
 *     status = hsb_finish(b);
 *
 * With one rank, hsb_finish alone is enough. An error in any call from hsb_create to
 * hsb_mark_state also makes the next hsb_finish fail, on every rank. So a model needs to test
 * only the status of hsb_finish, and no rank is left waiting, provided that all have the same
 * tracers, inputs and max_operators. After a failure the budget is as it was before the step,
 * and the fluxes of that step must be given again. But a step whose hsb_add_fluxes failed is
 * lost, and every later hsb_finish then fails.
 *
 * Different budgets may be used from different threads. */
#ifndef HSB_H
#define HSB_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every function that returns an int returns one of these. */
enum {
    HSB_OK = 0,
    HSB_BAD_CALL = 1,       /* a wrong argument, or a call out of order */
    HSB_BAD_CELL = 2,       /* NaN, an infinity, a fill value or a negative thickness in a wet cell */
    HSB_OTHER_RANK = 3,     /* another rank had an error */
    HSB_BAD_CHECKPOINT = 4, /* it is damaged, is another run's, or cannot be read or written */
    HSB_INTERNAL = 5,       /* a bad pointer, or a fault of the library's */
    HSB_GPU = 6             /* there is none, it is out of memory, or its driver has failed */
};

/* Returns what went wrong in this thread's last failed call, and what to do about it. */
const char *hsb_message(void);

/* Returns the name and commit of this build. */
const char *hsb_version(void);

enum { HSB_FLOAT32 = 4, HSB_FLOAT64 = 8 };

/* The integers of this many ranks can be added without overflow. */
#define HSB_MAX_RANKS 1073741824

typedef struct hsb_budget hsb_budget;

/* A model's array. The shape is in Fortran's order, with the index that runs
 * fastest first, and 0 for dimensions that it lacks. Halos and dry cells may
 * hold anything. An array that is all zero bytes is absent. */
typedef struct {
    const void *values;
    int precision;
    int shape[5];
} hsb_array;

/* The arrays that are read in place, all of one precision. Each may lack its
 * time dimension, jpt. */
typedef struct {
    hsb_array e3t;                   /* (jpi,jpj,jpk,jpt), or (jpk) on the host [m] */
    hsb_array ts;                    /* (jpi,jpj,jpk,2,jpt) [degC, psu] */
    hsb_array temperature, salinity; /* (jpi,jpj,jpk,jpt), in place of ts */
    hsb_array ssh;                   /* (jpi,jpj,jpt) [m]; at every step or never */
    hsb_array ww;                    /* (jpi,jpj,jpk) [m/s]; for bgmistem and bgmissal */
    int Kmm;                         /* the time level to sum, from 1 */
    int Kbb;                         /* the time level of the tracers that ww carries */
} hsb_state;

/* Further arrays of a state, which are read in place too. Either may be absent. */
typedef struct {
    hsb_array r3t; /* (jpi,jpj,jpt); e3t is then that at rest, and a cell's is e3t (1 + r3t) */
    hsb_array tr;  /* (jpi,jpj,jpk,tracers,jpt), in the order of hsb_add_tracer */
} hsb_more;

/* Makes a budget for arrays of jpi x jpj x jpk cells, of which the outer `halo`
 * rows and columns are left out. `ranks` is how many take part in the global
 * sum. There is a budget to destroy even after an error. */
int hsb_create(hsb_budget **budget, int jpi, int jpj, int jpk, int halo, int ranks);
int hsb_destroy(hsb_budget *budget);

/* Sets a number, before hsb_start:
 *
 *     rho0, cp          NEMO's, unless they are set [kg/m3, J/kg/K]
 *     linssh            1 if the cells do not follow the sea level
 *     threads           1 unless it is set
 *     max_operators     how many different operators may be marked; 0 unless it is set
 *     state_may_differ  1 to resume from a state that is not the checkpoint's
 *     frc_v, frc_t, frc_s, frc_wn_t, frc_wn_s, elapsed_s      from NEMO's restart */
int hsb_set(hsb_budget *budget, const char *name, double value);

/* Before hsb_start, these name a further tracer, and an input beyond those that hsb_put
 * lists. The quantity of an input is heat, salt, volume or a tracer. It is then given to
 * hsb_put under its name, positive into the ocean, in W/m2, g/m2/s, kg/m2/s or tracer m/s.
 * A transport has all that enters each column, as through an open boundary: it is in W,
 * g/s, kg/s or tracer m3/s. Every rank must name the same ones. */
int hsb_add_tracer(hsb_budget *budget, const char *name);
int hsb_add_input(hsb_budget *budget, const char *name, const char *quantity, int is_transport);

/* Takes the sums on an NVIDIA GPU, counted from 0; -1 goes back to the processor. It
 * comes before any array is given, as each may then be in the GPU's memory or the
 * host's. The stream is the model's cudaStream_t or CUstream, or NULL for the default
 * one, and must last until the last step is finished.
 *
 * Every array is read after the work that is in the stream. One in device or managed
 * memory may then be changed by later work in that stream, and otherwise only after
 * hsb_integers or hsb_finish. If its state and fluxes are all there, a step does not
 * wait for the GPU until one of those two. */
int hsb_use_gpu(hsb_budget *budget, int ordinal, void *stream);

/* Copies an array, which may have a halo of any width. The grid, which can be
 * given again when an ice shelf moves:
 *
 *     tmask, e1e2t      0 or 1, 3-D; the area [m2]
 *     tmask_i           0 on the copies along a fold; optional
 *
 * To carry on NEMO's own budget, before hsb_start:
 *
 *     e3t_ini, hc_loc_ini, sc_loc_ini, ssh_ini
 *     surf_ini, tmask_ini                  if the restart has them
 *     ssh_hc_loc_ini, ssh_sc_loc_ini       with linssh
 *
 * The mean fluxes of the next step, positive into the ocean but for emp. One that
 * has been given must be given at every step:
 *
 *     emp, rnf, fwfisf_cav, fwfisf_par                          [kg/m2/s]
 *     qns, qsr, hflx_rnf, hflx_isf_cav, hflx_isf_par, hfgeou    [W/m2]
 *     sfx, sflx_rnf, sflx_isf                                   [g/m2/s]
 *     emp_x_sst, emp_x_sss     emp times the top cell's tracer; with linssh, emp needs them */
int hsb_put(hsb_budget *budget, const char *name, const hsb_array *array);

/* Sum this rank's part of the first state, or of the state after a step of dt
 * seconds. Arrays on the host may be changed as soon as they return. */
int hsb_start(hsb_budget *budget, const hsb_state *state);
int hsb_step(hsb_budget *budget, double dt, const hsb_state *state);
int hsb_start_with(hsb_budget *budget, const hsb_state *state, const hsb_more *more);
int hsb_step_with(hsb_budget *budget, double dt, const hsb_state *state, const hsb_more *more);

/* Takes a step with its fluxes alone, and needs no global sum. The next hsb_step enters
 * such steps too, and they must all be as long as it is. The state may be NULL; only its
 * ww is read, with the tracers at Kbb. */
int hsb_add_fluxes(hsb_budget *budget, double dt, const hsb_state *state);

/* These follow an operator of the model, and need no global sum of their own. The first
 * takes the tendency so far in this step [degC/s, psu/s], with the thickness that weighs
 * it. The second is for an operator that changes the state, or applies the tendency.
 *
 * The fluxes that were put since the last mark or step are the operator's own. So put
 * those of the step after its last mark. Every rank must make the same marks. */
int hsb_mark_tendency(hsb_budget *budget, const char *name, const hsb_state *tendency, const hsb_more *more);
int hsb_mark_state(hsb_budget *budget, const char *name, const hsb_state *state, const hsb_more *more);

/* Gives the table of operators as lines of text, which are valid until the library's next
 * call. A source is what an operator adds beyond its own flux, as a mean since hsb_start.
 * A peak is its source in the step where that was farthest from 0. */
int hsb_operators(hsb_budget *budget, const char **text);

/* Hands out this rank's sums and its count of errors, to be replaced by their
 * total over the ranks. They are the library's memory, valid until hsb_finish. The
 * count is the same at every step, but may change between releases. */
int hsb_integers(hsb_budget *budget, int64_t **sums, int *count);

/* Enters the total in the budget. */
int hsb_finish(hsb_budget *budget);

/* Gives a result, which is the same on every rank, or NaN with an error:
 *
 *     bgtemper, bgsaline, bgheatco, bgheatfx, bgsaltco, bgvolssh,
 *     bgfrcvol, bgfrctem, bgfrchfx, bgfrcsal,
 *     bgvole3t, or with linssh bgmistem and bgmissal       in NEMO's units
 *     area_m2, volume_m3, heat_J, salt_kg, mean_temperature, mean_salinity
 *     heat_residual_W_m2, salt_residual_g_m2_s, volume_residual_mm_yr
 *     frc_v, frc_t, frc_s, frc_wn_t, frc_wn_s, elapsed_s
 *     TRACER.content, .change, .input and .unexplained     [tracer m3]
 *     INPUT.total                                          as frc_*, or [tracer m3]
 *     OPERATOR.heat_source_W_m2, .salt_source_g_m2_s, .heat_peak_W_m2 and .salt_peak_g_m2_s
 *
 * hsb_get_many takes `count` names, with spaces between them. */
int hsb_get(hsb_budget *budget, const char *name, double *value);
int hsb_get_many(hsb_budget *budget, const char *names, double *values, int count);

/* Gives nine numbers as text, for a file that a regression test compares: heat_J, salt_kg and
 * volume_m3, their inputs since the start, and the three residuals. It has no line end, and
 * is valid until the library's next call. */
int hsb_line(hsb_budget *budget, const char **text);

/* A checkpoint is the same on every rank, and fits any decomposition. One rank
 * saves it; the file appears whole or not at all. Every rank loads it, before
 * hsb_start is given the state that it was saved with. */
int hsb_save(hsb_budget *budget, const char *path);
int hsb_load(hsb_budget *budget, const char *path);

/* These two do the same in memory. The bytes belong to the library, and are valid
 * until its next call. */
int hsb_checkpoint(hsb_budget *budget, const void **bytes, size_t *size);
int hsb_restore(hsb_budget *budget, const void *bytes, size_t size);

#ifdef __cplusplus
}
#endif
#endif
