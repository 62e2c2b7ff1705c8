// Package model finds out what an ocean model's files mean.
//
// [Open] takes a run as it lies on disk. It joins per-rank tiles into datasets,
// sorts those into a mesh, restarts and output streams, names their variables
// from a table, and orders their records by time. The result is a [Run]: a list
// of [Series] whose fields are read on demand, a band of columns and a slab of
// levels at a time, by a [Sweeper].
//
// Every decision is recorded as a [Choice]. Where the files leave a decision
// open, the error or warning names the setting that makes it.
package model
