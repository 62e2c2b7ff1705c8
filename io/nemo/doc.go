// Package nemo reads the files of a NEMO run into the arrays of packages domain and hsb,
// and writes the series of a budget as a result of hsbdiag.
//
// [Open] finds a run as the command does, so it takes the same files and settings.
// A [Run] lists its series, and reads a [Mesh], a [State] or a restart's own budget.
// [WriteHistory] saves the ledgers of a budget.
//
// Every array covers the whole grid of the files, halos included, in float64. The files of
// all ranks are joined. Each point of the ocean is wet once: halos and the copies on a
// fold are dry, like land. A state holds 0 in every dry cell.
//
// The arrays belong to the caller, and stay valid after the run is closed. A read is
// refused if its arrays do not fit the memory. Arrays from earlier reads are not counted.
//
// Indices and record numbers start at 0. Messages about the files count cells and records
// from 1, as the model does.
//
// For budgets and verdicts that need no whole field in memory, use package audit.
package nemo
