package hdf5

import (
	"errors"
	"fmt"
	"io"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

const signature = "\x89HDF\r\n\x1a\n"

// ErrNotHDF5 is the error of [Open] for a file that has no signature.
var ErrNotHDF5 = errors.New("not an HDF5 file")

// A File is an HDF5 file whose superblock has been read. It is not safe for concurrent use. Once a method has
// failed, all later calls fail in the same way.
type File struct {
	// Root is the address of the root group.
	Root int64
	// OpenForWriting is true if a writer has marked the file and has not closed it. Only the newest format says so.
	OpenForWriting bool

	reader *reader
}

// Open reads the superblock of a file, and checks that the file is as long as that says.
func Open(input io.ReaderAt, size int64) (*File, error) {
	r := &reader{
		geometry: geometry{size: size}, input: input,
		globalHeaps: map[int64]globalHeap{}, sharedHeaps: map[int]*fractalHeap{},
	}
	// Other data may come first. The superblock then starts at a power of 2.
	const mostBytes, firstPlace = 256, 512
	for at := int64(0); at+int64(len(signature)) <= size; at = max(firstPlace, 2*at) {
		b := r.readUpTo("superblock", at, mostBytes)
		if string(b.bytes(len(signature))) == signature {
			f := &File{reader: r}
			f.readSuperblock(b)
			return f, r.err
		}
		if r.err != nil {
			return nil, r.err
		}
	}
	return nil, ErrNotHDF5
}

// Close lets the next file use the memory of this one. The objects that have been read stay valid, but no more
// can be read. It does not close the input.
func (f *File) Close() { f.reader.close() }

// readSuperblock parses what follows the signature.
func (f *File) readSuperblock(b *block) {
	const newestVersion, writerFlags = 3, 0b101
	r := f.reader
	version := b.number(1)
	if version > newestVersion {
		r.fail(fmt.Errorf("either its format is newer than hsbdiag, or %w", store.ErrCorrupt))
	}
	if version < 2 {
		b.skip(4) // These are the versions of other structures.
	}
	r.addressBytes, r.lengthBytes = b.number(1), b.number(1)
	for _, width := range []int{r.addressBytes, r.lengthBytes} {
		b.require(width == 2 || width == 4 || width == 8)
	}
	if version < 2 {
		b.skip(9 + 4*version) // These are the sizes of nodes, and flags that HDF5 ignores.
	} else {
		f.OpenForWriting = b.number(1)&writerFlags != 0 && version == newestVersion
	}

	// Addresses count from the superblock, even if the file has been moved behind other data since it was written.
	statedBase := b.address()
	r.base = b.start
	extension := b.address()
	needed := b.address() - statedBase
	if version < 2 {
		b.skip(r.addressBytes + r.lengthBytes) // These are the address of a driver's data, and the root's name.
	}
	f.Root = b.address()
	if version >= 2 {
		b.checkSum()
	}
	if r.size < needed {
		r.fail(store.Corruptf("it has %d bytes, but its header calls for %d", r.size, needed))
	}
	if version >= 2 && extension != NoAddress {
		r.readSharedHeaps(r.readHeader(extension))
	}
}

// An Object is a group, a dataset or a named type.
type Object struct {
	Address int64
	Attrs   []Attr
	IsGroup bool
	Links   []Link   // of a group, in the order of their creation if that is known, and otherwise by name
	Dataset *Dataset // nil unless the object is a dataset
}

// Object reads all about the object at an address, but for the values of a dataset.
func (f *File) Object(address int64) (*Object, error) {
	r := f.reader
	h := r.readHeader(address)
	o := &Object{Address: address, Attrs: r.readAttrs(h)}
	switch {
	case h.has(messageLinkInfo) || h.has(messageSymbolTable):
		o.IsGroup = true
		o.Links = r.readLinks(h)
	case h.has(messageDataspace) || h.has(messageLayout):
		o.Dataset = r.readDataset(h)
	default:
		h.first.require(h.has(messageDatatype))
	}
	return o, r.err
}

// Attr returns the attribute of that name. It has no values if the object has no such attribute.
func (o *Object) Attr(name string) Attr {
	for _, attr := range o.Attrs {
		if attr.Name == name {
			return attr
		}
	}
	return Attr{}
}
