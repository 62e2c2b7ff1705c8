// Package hsb computes the heat, salt and volume budget of an ocean model, as
// NEMO's dia_hsb does. It takes arrays and never files, and needs no C library.
//
// A model creates a [Budget] from its initial state, calls [Budget.Step] after
// each time step, and reads [Budget.Ledger] when it likes.
//
// Contents are held as volume times tracer: heat in degC m3 and salt in
// psu m3. Inputs and drifts are positive when the ocean gains.
//
// The default, fused form reads each wet cell once and sums exactly, so its
// results have the same bits for any ranks, threads or back end. The staged
// form ([Terms], [Filter], [Flatten], [Sum]) is NEMO's own arrangement, kept
// as the reference.
package hsb
