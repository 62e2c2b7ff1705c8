// Package domain describes the grid of a NEMO-like ocean model: its fields,
// masks and time levels, which of its points are duplicates, and how it is cut
// into subdomains.
//
// Indices start at 0 and ranges are half-open. Arrays are flat, in Fortran's
// order: i (eastward) runs fastest, then j (northward), then k (downward).
package domain
