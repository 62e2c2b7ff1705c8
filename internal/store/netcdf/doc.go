// Package netcdf is the NetCDF format of package store. It also writes NetCDF files. It knows no ocean.
//
// Headers, attributes and writing go through libnetcdf. That library is not safe for concurrent use, so one goroutine
// makes every call to it and to HDF5. Bulk data takes another way. This package finds where a variable's bytes lie,
// so that any number of readers can fetch them with plain reads and inflate chunks themselves. Storage that this
// package does not know, such as another filter, is read by libnetcdf, one chunk at a time.
//
// What was never written reads as the variable's fill value. There is one exception. A file that was made without
// fill does not record the unwritten part of a contiguous variable or of a chunk. That part reads as whatever lies
// there, which is usually zeros.
package netcdf
