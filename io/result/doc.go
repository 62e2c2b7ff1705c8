// Package result saves and loads results as CSV, JSON and CF NetCDF. All three
// use the same names, and numbers come back with the bits that they had.
package result

// Schema is the version of the saved formats.
const Schema = 1
