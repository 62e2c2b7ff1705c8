// Package contract has the tests that hold the whole tree to its promises. They check the order of its imports, and
// the public interface that api.txt records.
package contract
