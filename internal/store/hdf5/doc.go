// Package hdf5 reads the structure of an HDF5 file: its groups, its attributes, and where the values of each dataset
// lie. It follows the HDF5 file format specification, version 3.0, and needs no C.
//
// It trusts nothing that it reads. It checks every signature and checksum, keeps every read inside the file, and
// visits no node of a tree twice. So a damaged file gives an error that wraps [store.ErrCorrupt], and never a crash or
// an endless loop. Different files can be read at the same time.
package hdf5
