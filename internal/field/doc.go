// Package field reads a stored array as a field on a grid.
//
// A [Scanner] looks at one variable of an open dataset, and follows the CF
// conventions to find its axes, its times, its packing and its labels. A [Dialect]
// adds what some family of programs writes beside CF. The outcome is a [Variable],
// which needs no open file. A model that writes a file for each rank gives a
// variable several tiles.
//
// A [Field] is one record of a variable. [Read] copies a box of it into memory,
// unpacked, with the top level first, and with i running fastest.
package field
