// Package audit takes a run's files to results. It gives the contents and the budget of
// each series, a verdict on conservation with its likely causes, the columns that leak,
// and the place where two runs part.
//
// Every number in a result has the same bits for any ranks, threads, processor, back end,
// tiling, chunking or order of files, unless the staged sum is asked for.
//
// The quantities come in the order heat, salt, volume, and then any others that the model
// has. A gain is positive. Fields may be added to any struct, so name them in literals.
package audit
