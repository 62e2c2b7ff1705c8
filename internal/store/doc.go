// Package store reads n-dimensional arrays of numbers. It knows no ocean and no file format, and it needs no C.
//
// A [Format] opens a file as a [Dataset], which lists the variables and their attributes. [Var.Array] gives the bulk
// data of a variable as an [Array], which stays usable after the dataset is closed. [Read] copies a [Selection] of an
// array into floats. Each goroutine reads with a [Reader] of its own. Readers can share decoded chunks through a
// [Cache]. A [Pool] holds the files that one run has open.
//
// # Adding a format
//
// A format parses its header, and passes the variables and a [Driver] to [NewDataset]. For each variable, the driver
// gives a [Layout], which says where the bytes lie. This package does the strided copy, the type conversion, the
// unshuffling and the caching. Every format must pass the tests of package storetest.
package store
