// Package reading holds only tests. They run whole audits on awkward inputs, such as odd
// fill values, packed numbers, tiles, overlapping times and files that are half written.
//
// Most of them start from a small made-up run whose contents are known, and change its files
// in one way. The audit must then give the right contents with the right warnings, or refuse
// the run with a message that says why.
package reading
