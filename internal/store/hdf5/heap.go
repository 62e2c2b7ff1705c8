package hdf5

import "math/bits"

// A globalHeap holds strings and lists of varying length, by their index. It has no checksum.
type globalHeap struct {
	whole   *block
	objects map[int]span
}

// readGlobalHeap reads a collection of the global heap. Its objects and its free space must fill it exactly.
func (r *reader) readGlobalHeap(address int64) globalHeap {
	if heap, known := r.globalHeaps[address]; known {
		return heap
	}
	const usualBytes = 4096
	prefixBytes := padded(8 + r.lengthBytes) // of the collection, and of each object
	b := r.readUpTo("global heap", address, usualBytes)
	start := b.part(b.what, prefixBytes)
	start.expect("GCOL\x01")
	start.skip(3)
	size := start.length()
	b.require(size >= prefixBytes)
	b.setSize(size)

	heap := globalHeap{whole: b, objects: map[int]span{}}
	for b.left() >= prefixBytes {
		prefix := b.part(b.what, prefixBytes)
		index := prefix.number(2)
		prefix.skip(6)
		size := prefix.length()
		if index == 0 { // This is the free space, whose size includes its prefix.
			b.require(size == prefixBytes+b.left())
			break
		}
		_, isRepeated := heap.objects[index]
		b.require(!isRepeated && padded(size) <= b.left())
		heap.objects[index] = b.span(size)
		b.skip(padded(size) - size)
	}
	r.globalHeaps[address] = heap
	return heap
}

// globalObject reads the address and the index of an object of the global heap, and returns that object.
func (b *block) globalObject() block {
	address, index := b.address(), b.number(4)
	heap := b.reader.readGlobalHeap(address)
	place, found := heap.objects[index]
	heap.whole.require(found)
	return heap.whole.at(place)
}

// A fractalHeap holds the links or the attributes of an object that has many. Its space is a table of blocks. Each row
// has the same number of blocks, and from the third row on, the blocks are twice as large as in the row before. A block
// above a certain size is itself such a table.
type fractalHeap struct {
	reader       *reader
	hasChecksums bool // whether blocks of objects have them
	offsetBytes  int  // the width of an offset in the heap's space
	lengthBytes  int  // the width of an object's size
	columns      int
	firstBytes   int // the size of a block in the first two rows
	mostBytes    int // the size of the largest block of objects
	root         int64
	rootRows     int   // 0 if the root is a block of objects
	hugeTree     int64 // lists the objects that are too large for a block

	blocks map[int64]block // those that have been read and checked
}

func (r *reader) readFractalHeap(address int64) *fractalHeap {
	const flagChecksums = 1 << 1
	b := r.read("fractal heap", address, int64(26+12*r.lengthBytes+3*r.addressBytes))
	h := &fractalHeap{reader: r, blocks: map[int64]block{}}
	b.expect("FRHP\x00")
	b.skip(2) // This is the size of an object's id.
	filterBytes := b.number(2)
	if filterBytes > 0 {
		b.setSize(len(b.data) + r.lengthBytes + 4 + filterBytes)
	}
	b.checkLastSum()
	if filterBytes > 0 {
		b.unsupported("compressed lists of links")
	}
	h.hasChecksums = b.number(1)&flagChecksums != 0
	largestObject := b.number(4)
	b.skip(r.lengthBytes)
	h.hugeTree = b.address()
	b.skip(9*r.lengthBytes + r.addressBytes) // These count the objects and the free space.
	h.columns, h.firstBytes, h.mostBytes = b.number(2), b.length(), b.length()
	h.offsetBytes = (b.number(2) + 7) / 8
	h.lengthBytes = min((log2(h.mostBytes)+7)/8, widthOf(largestObject))
	b.skip(2)
	h.root, h.rootRows = b.address(), b.number(2)
	for _, size := range []int{h.columns, h.firstBytes, h.mostBytes} {
		b.require(bits.OnesCount(uint(size)) == 1)
	}
	b.require(h.firstBytes <= min(h.mostBytes, maxBlockBytes))
	return h
}

// object returns the object that has an id.
func (h *fractalHeap) object(id *block) block {
	const inBlock, huge, tiny = 0, 1, 2
	first := id.number(1)
	switch first >> 4 {
	case inBlock:
		return h.objectAt(id.number(h.offsetBytes), id.number(h.lengthBytes), id)
	case huge:
		return h.hugeObject(id)
	case tiny:
		return *id.part(id.what, first&0xf+1)
	}
	id.require(false)
	return *id
}

// objectAt returns the object at an offset in the heap's space.
func (h *fractalHeap) objectAt(offset, size int, id *block) block {
	address, rows, blockBytes := h.root, h.rootRows, h.firstBytes
	for rows > 0 && id.ok() {
		table := h.readTable(address, rows)
		row := bits.Len(uint(offset / (h.firstBytes * h.columns)))
		blockBytes = h.firstBytes << max(0, row-1)
		if row > 0 {
			offset -= blockBytes * h.columns
		}
		id.require(row < rows)
		table.skip((row*h.columns + offset/blockBytes) * h.reader.addressBytes)
		address = table.address()
		offset %= blockBytes
		rows = 0
		if blockBytes > h.mostBytes {
			rows = row - log2(h.columns)
		}
	}
	objects := h.readObjects(address, blockBytes)
	objects.skip(offset)
	return *objects.part(objects.what, size)
}

// prefixBytes returns the size of what starts each block: its signature, its version, its heap and its offset.
func (h *fractalHeap) prefixBytes() int { return 5 + h.reader.addressBytes + h.offsetBytes }

// readTable returns the addresses of a table's blocks.
func (h *fractalHeap) readTable(address int64, rows int) block {
	if known, found := h.blocks[address]; found {
		return known
	}
	b := h.reader.read("fractal heap", address, int64(h.prefixBytes()+rows*h.columns*h.reader.addressBytes+4))
	b.checkLastSum()
	b.part(b.what, h.prefixBytes()).expect("FHIB\x00")
	h.blocks[address] = *b
	return *b
}

// readObjects returns a whole block of objects. Its checksum follows its prefix, and counts as zeros in the sum.
func (h *fractalHeap) readObjects(address int64, size int) block {
	if known, found := h.blocks[address]; found {
		return known
	}
	b := h.reader.read("fractal heap", address, int64(size))
	b.part(b.what, h.prefixBytes()).expect("FHDB\x00")
	if h.hasChecksums {
		stored := b.part(b.what, 4)
		want := uint32(stored.unsigned(4))
		clear(stored.data)
		b.require(lookup3(b.data) == want)
	}
	b.used = 0
	h.blocks[address] = *b
	return *b
}

// hugeObject returns an object that lies outside the blocks. A short id is a key in a tree, which gives the place.
func (h *fractalHeap) hugeObject(id *block) block {
	const what = "large attribute"
	r := h.reader
	if id.left() >= r.addressBytes+r.lengthBytes {
		return *r.read(what, id.address(), int64(id.length()))
	}
	key := id.number(id.left())
	for _, record := range r.readRecords(h.hugeTree, treeHugeObjects) {
		address, size, recordKey := record.address(), record.length(), record.length()
		if recordKey == key {
			return *r.read(what, address, int64(size))
		}
	}
	id.require(false)
	return *id
}
