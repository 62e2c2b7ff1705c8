// Package cache keeps small values in a directory, so that a later job need not work them out again.
//
// A value is found by its [Address]. A [Digest] makes the [Key] of an address from all that the value depends on,
// the identities of its files included. So nothing is ever invalidated: after a change, the key is another one.
//
// Jobs may share a directory, and take no lock. Each file is replaced whole, and has a checksum. A file that is
// damaged, or is in another version of the format, counts as empty. If two jobs replace one file at the same
// time, the values of one are lost, and are worked out again when they are next needed.
package cache
