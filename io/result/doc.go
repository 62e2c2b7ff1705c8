// Package result saves results as CSV, JSON and CF NetCDF, and loads the last two.
// All three use the same names, and numbers come back with the bits that they had.
// A result stays readable by later versions.
package result
