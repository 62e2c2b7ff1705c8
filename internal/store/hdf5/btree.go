package hdf5

import "slices"

// These are the types of version 2 B-tree that are read.
const (
	treeHugeObjects    = 1
	treeLinkNames      = 5
	treeAttributeNames = 8
	treeRawChunks      = 10
	treeFilteredChunks = 11
)

// A btree is a version 2 B-tree that is being read. All its nodes have checksums.
type btree struct {
	reader      *reader
	kind        int
	recordBytes int
	countBytes  int   // the width of the number of records in a child
	totalBytes  []int // for each depth, the width of the number of records in and below a node
	seen        visited
	records     []block
}

// readRecords returns all the records of a version 2 B-tree, in order.
func (r *reader) readRecords(address int64, kind int) []block {
	const nodeOverhead = 10 // the signature, the version, the type and the checksum [bytes]
	const maxDepth = 32
	b := r.read("B-tree", address, int64(22+r.addressBytes+r.lengthBytes))
	b.checkLastSum()
	b.expect("BTHD\x00")
	b.require(b.number(1) == kind)
	nodeBytes, recordBytes, depth := b.number(4), b.number(2), b.number(2)
	b.skip(2) // These say when to split and merge nodes.
	root, rootCount, total := b.address(), b.number(2), b.length()
	b.require(recordBytes > 0 && nodeBytes > nodeOverhead && depth <= maxDepth)
	if !b.ok() || total == 0 {
		return nil
	}

	// The widths of the counts follow from how many records can fit.
	most := (nodeBytes - nodeOverhead) / recordBytes
	t := btree{
		reader: r, kind: kind, recordBytes: recordBytes,
		countBytes: widthOf(most), totalBytes: []int{0}, seen: visited{},
	}
	for below := range depth {
		pointerBytes := r.addressBytes + t.countBytes + t.totalBytes[below]
		inNode := (nodeBytes - nodeOverhead - pointerBytes) / (recordBytes + pointerBytes)
		most = (inNode+1)*most + inNode
		t.totalBytes = append(t.totalBytes, widthOf(most))
	}
	t.visit(root, rootCount, depth)
	b.require(len(t.records) == total)
	return t.records
}

// visit collects the records in and below a node. A node holds its records, and then a pointer to each child.
func (t *btree) visit(address int64, count, depth int) {
	r := t.reader
	start, pointerBytes := "BTLF\x00", 0
	if depth > 0 {
		start, pointerBytes = "BTIN\x00", r.addressBytes+t.countBytes+t.totalBytes[depth-1]
	}
	b := r.read("B-tree", address, int64(10+count*t.recordBytes+(count+1)*pointerBytes))
	t.seen.add(b)
	b.checkLastSum()
	b.expect(start)
	b.require(b.number(1) == t.kind)
	records := b.part(b.what, count*t.recordBytes)
	t.records = slices.Grow(t.records, records.left()/t.recordBytes)
	for b.ok() {
		if depth > 0 {
			child, childCount := b.address(), b.number(t.countBytes)
			b.skip(t.totalBytes[depth-1])
			t.visit(child, childCount, depth-1)
		}
		if records.left() == 0 {
			return
		}
		t.records = append(t.records, *records.part(b.what, t.recordBytes))
	}
}

// These are the types of version 1 B-tree.
const (
	oldTreeLinks  = 0
	oldTreeChunks = 1
)

// An oldTree is a version 1 B-tree that is being read. It has no checksums, so all that can be checked is checked.
type oldTree struct {
	reader   *reader
	what     string
	kind     int
	keyBytes int
	// visitLeaf is given each entry of the lowest level, in order. It must not keep the key.
	visitLeaf func(key *block, child int64)
}

// anyLevel is the level that is expected of the root.
const anyLevel = -1

func (t oldTree) walk(root int64) { t.visit(root, anyLevel, visited{}) }

// visit walks a node and all below it. A node holds:
//
//	"TREE", type (1 byte), level (1), number of entries (2), addresses of two siblings
//	for each entry: a key, and the address of a child
func (t oldTree) visit(address int64, wantLevel int, seen visited) {
	r := t.reader
	b := r.read(t.what, address, int64(8+2*r.addressBytes))
	seen.add(b)
	b.expect("TREE")
	kind, level, entries := b.number(1), b.number(1), b.number(2)
	b.require(kind == t.kind && (wantLevel == anyLevel || level == wantLevel && entries > 0))
	body := r.read(t.what, address+int64(len(b.data)), int64(entries*(t.keyBytes+r.addressBytes)))
	key := new(block)
	for body.left() > 0 {
		*key = *body.part(t.what, t.keyBytes)
		child := body.address()
		if level == 0 {
			t.visitLeaf(key, child)
		} else {
			t.visit(child, level-1, seen)
		}
	}
}
