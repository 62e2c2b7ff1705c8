package hdf5

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// This file reads the indexes of chunks that are arrays. They have an entry for each chunk of the dataset's greatest
// shape, in row-major order, but with an unlimited dimension first.

// positionOf returns the position of the chunk that has a place in the array.
func (x *indexReader) positionOf(place int) []int {
	d := x.dataset
	position := make([]int, len(d.Chunk))
	for n, length := range slices.Backward(d.Chunk) {
		if d.MaxShape[n] != Unlimited {
			across := max(1, chunksAlong(d.MaxShape[n], length))
			position[n] = place % across
			place /= across
		}
	}
	if n := slices.Index(d.MaxShape, Unlimited); n >= 0 {
		position[n] = place
	}
	return position
}

// readImplicit lists chunks that follow one another.
func (x *indexReader) readImplicit() {
	d := x.dataset
	count := int64(1)
	for n, length := range d.Chunk {
		count = store.Product(count, int64(chunksAlong(max(0, d.MaxShape[n]), length)))
	}
	b := x.read(indexName, d.Address, 0)
	b.require(store.Product(count, int64(x.chunkBytes)) <= x.size-d.Address)
	for place := 0; place < int(count) && b.ok(); place++ {
		x.add(b, x.positionOf(place), d.Address+int64(place*x.chunkBytes), x.chunkBytes, 0)
	}
}

// A chunkArray is an array of entries that is being read. A block with many entries is cut into pages.
type chunkArray struct {
	*indexReader
	entryBytes  int
	pageEntries int
}

// readBlock reads a block of the array, and returns what lies between its prefix and its checksum.
func (a chunkArray) readBlock(signature string, address int64, size int) *block {
	b := a.read(indexName, address, int64(a.overheadBytes()+size))
	b.checkLastSum()
	b.expect(signature + "\x00")
	b.skip(1 + a.addressBytes)
	return b
}

// overheadBytes returns the size of a block's prefix and checksum.
func (a chunkArray) overheadBytes() int { return 10 + a.addressBytes }

// addEntries adds the chunks of all the entries in a block. The first has the given place in the array.
func (a chunkArray) addEntries(entries *block, place int) {
	for ; entries.left() > 0; place++ {
		a.addEntry(entries.part(indexName, a.entryBytes), a.positionOf(place))
	}
}

// addPages adds the chunks of pages that follow one another. A page has been written if its bit is set.
func (a chunkArray) addPages(address int64, place, count int, written []byte, bit int) {
	for ; count > 0 && a.err == nil; bit++ {
		entries := min(count, a.pageEntries)
		size := int64(entries*a.entryBytes + 4)
		if written[bit/8]<<(bit%8)&0x80 != 0 {
			page := a.read(indexName, address, size)
			page.checkLastSum()
			a.addEntries(page, place)
		}
		address += size
		place += entries
		count -= entries
	}
}

// readFixedArray reads the index of a dataset that cannot grow without end. It is one block.
func (x *indexReader) readFixedArray() {
	b := x.read(indexName, x.dataset.Address, int64(12+x.lengthBytes+x.addressBytes))
	b.checkLastSum()
	b.expect("FAHD\x00")
	b.skip(1)
	a := chunkArray{indexReader: x, entryBytes: b.number(1), pageEntries: 1 << b.number(1)}
	count, address := b.length(), b.address()
	b.require(a.entryBytes > 0 && a.pageEntries > 0 && a.pageEntries <= maxBlockBytes)
	switch {
	case !b.ok() || address == NoAddress:
	case count <= a.pageEntries:
		a.addEntries(a.readBlock("FADB", address, count*a.entryBytes), 0)
	default:
		bitmapBytes := (chunksAlong(count, a.pageEntries) + 7) / 8
		written := a.readBlock("FADB", address, bitmapBytes).bytes(bitmapBytes)
		a.addPages(address+int64(a.overheadBytes()+bitmapBytes), 0, count, written, 0)
	}
}

// readExtensibleArray reads the index of a dataset with one unlimited dimension. The root holds the first entries. The
// others lie in rows of blocks. From one row to the next, the size of the blocks and their number double in turn. The
// root has the addresses of the blocks of the first rows, and for each later row, the address of a list of them.
func (x *indexReader) readExtensibleArray() {
	b := x.read(indexName, x.dataset.Address, int64(16+6*x.lengthBytes+x.addressBytes))
	b.checkLastSum()
	b.expect("EAHD\x00")
	b.skip(1)
	entryBytes, placeBits, inRoot, leastEntries, leastBlocks := b.number(1), b.number(1), b.number(1), b.number(1),
		b.number(1)
	a := chunkArray{indexReader: x, entryBytes: entryBytes, pageEntries: 1 << b.number(1)}
	b.skip(6 * x.lengthBytes) // These count the blocks and the entries.
	address := b.address()
	rows, rowsInRoot := 1+placeBits-log2(leastEntries), 2*log2(leastBlocks)
	b.require(entryBytes > 0 && a.pageEntries > 0 && a.pageEntries <= maxBlockBytes && placeBits < 60)
	b.require(leastEntries > 0 && leastBlocks > 0 && rows >= rowsInRoot)
	if !b.ok() || address == NoAddress {
		return
	}

	root := a.readBlock("EAIB", address, inRoot*entryBytes+(2*(leastBlocks-1)+rows-rowsInRoot)*x.addressBytes)
	a.addEntries(root.part(indexName, inRoot*entryBytes), 0)
	place := inRoot
	for n := range rows {
		row := blockRow{
			chunkArray: a, place: place, placeBytes: (placeBits + 7) / 8,
			blocks: 1 << (n / 2), entries: leastEntries << ((n + 1) / 2),
		}
		if n < rowsInRoot {
			root.require(row.entries <= a.pageEntries)
			row.addBlocks(root, nil)
		} else if list := root.address(); list != NoAddress {
			row.addList(list)
		}
		place += row.blocks * row.entries
	}
}

// A blockRow is a row of blocks in an extensible array.
type blockRow struct {
	chunkArray
	place      int // of its first entry
	placeBytes int // the width of the place with which each block starts
	blocks     int
	entries    int // in each block
}

// addList adds the chunks of a row that has a list of its own.
func (r blockRow) addList(address int64) {
	bitmapBytes := 0
	if r.entries > r.pageEntries {
		bitmapBytes = r.blocks * ((chunksAlong(r.entries, r.pageEntries) + 7) / 8)
	}
	list := r.readBlock("EASB", address, r.placeBytes+bitmapBytes+r.blocks*r.addressBytes)
	list.skip(r.placeBytes)
	r.addBlocks(list, list.bytes(bitmapBytes))
}

// addBlocks reads the addresses of the row's blocks, and adds their chunks.
func (r blockRow) addBlocks(addresses *block, writtenPages []byte) {
	for n := 0; n < r.blocks && addresses.ok(); n++ {
		address, place := addresses.address(), r.place+n*r.entries
		switch {
		case address == NoAddress:
		case r.entries > r.pageEntries:
			firstPage := address + int64(r.overheadBytes()+r.placeBytes)
			r.addPages(firstPage, place, r.entries, writtenPages, n*chunksAlong(r.entries, r.pageEntries))
		default:
			entries := r.readBlock("EADB", address, r.placeBytes+r.entries*r.entryBytes)
			entries.skip(r.placeBytes)
			r.addEntries(entries, place)
		}
	}
}
