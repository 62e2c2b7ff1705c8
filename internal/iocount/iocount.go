// Package iocount counts what a process reads of the arrays in files, so that
// tests can show that nothing is read twice.
package iocount

import "sync/atomic"

var (
	// Bytes counts the stored bytes that are read without libnetcdf.
	Bytes atomic.Int64
	// Chunks counts the chunks that are decoded.
	Chunks atomic.Int64
)
