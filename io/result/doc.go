// Package result saves results as CSV, JSON and CF NetCDF, and loads the last two.
// All three use the same names, and numbers come back with the bits that they had.
// A result stays readable by later versions.
//
// Each format holds every number that a result's Columns method lists. JSON and NetCDF also
// hold the descriptions of the further columns. Loading keeps a number that no column
// describes, and adds a warning to the result for any other value that it cannot keep.
package result
