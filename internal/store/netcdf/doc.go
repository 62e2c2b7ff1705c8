// Package netcdf reads and writes NetCDF files. It knows no ocean.
//
// Headers, attributes and writing go through libnetcdf, which is not safe for
// concurrent use, so one goroutine makes every call to it and to HDF5. Bulk
// data takes another way. An [Array] knows where a variable's bytes lie, and
// any number of [Reader] values fetch them with plain reads, and inflate chunks
// themselves. Storage that an Array does not know, such as another filter,
// is handed to libnetcdf a chunk at a time.
//
// What was never written reads as the variable's fill value. But a file made
// without fill does not record the unwritten part of a contiguous variable or of
// a chunk, which reads as whatever lies there, usually zeros.
package netcdf
