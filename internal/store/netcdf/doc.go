// Package netcdf is the NetCDF format of package store. It also writes NetCDF files. It knows no ocean.
//
// The header of a NetCDF-4 file is read by package hdf5, so many files can be opened at once, and a damaged one is
// only an error. This package then finds where a variable's bytes lie, so that any number of readers can fetch them
// with plain reads and decode chunks themselves.
//
// The C libraries do the rest. libnetcdf writes files, and reads the names and attributes of a classic file once its
// header has been checked. HDF5 decodes storage that this package does not know, such as another filter, one chunk at
// a time. They are not safe for concurrent use, so one goroutine makes every call to them.
//
// What was never written reads as the variable's fill value. There is one exception. A file that was made without
// fill does not record the unwritten part of a contiguous variable or of a chunk. That part reads as whatever lies
// there, which is usually zeros.
package netcdf
