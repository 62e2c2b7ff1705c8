package hdf5

import (
	"os"
	"sync"
)

// scratchBytes is enough for all the structures of an ordinary header.
const scratchBytes = 64 << 10

// A scratch is the memory that a reader reads structures into. It is used again for the next file, since a run may
// have thousands, and their garbage would hold up all threads. So nothing that is parsed may point into a block.
type scratch struct {
	memory [scratchBytes]byte
	used   int // [bytes]
}

var spareScratch = sync.Pool{New: func() any { return new(scratch) }}

// buffer returns room for a structure. It may hold old bytes.
func (r *reader) buffer(size int) []byte {
	if r.scratch == nil {
		r.scratch = spareScratch.Get().(*scratch)
		r.scratch.used = 0
	}
	s := r.scratch
	if size > scratchBytes-s.used {
		return make([]byte, size)
	}
	s.used += size
	return s.memory[s.used-size : s.used : s.used]
}

// close gives up the scratch. The reader then fails, and its blocks are empty.
func (r *reader) close() {
	r.fail(os.ErrClosed)
	if r.scratch != nil {
		spareScratch.Put(r.scratch)
		r.scratch = nil
	}
}
