package hdf5

import (
	"cmp"
	"slices"
	"strings"
)

// A Link is a member of a group.
type Link struct {
	Name    string
	Address int64  // of the object, or NoAddress if the link gives a path
	Path    string // of the object, from the root if it starts with a slash and otherwise from the group
	File    string // that the path is in, or "" for the same file

	order int // of creation
}

// readLinks returns the links of a group. They lie in its header, in a heap, or in a symbol table.
func (r *reader) readLinks(h *header) (links []Link) {
	if h.has(messageSymbolTable) {
		return r.readSymbolTable(h.one(messageSymbolTable))
	}
	for _, body := range h.all(messageLink) {
		links = append(links, parseLink(body))
	}
	heap, records := r.readDenseIndex(h.one(messageLinkInfo), 8, treeLinkNames)
	for _, record := range records {
		record.skip(4) // This is a hash of the name.
		body := heap.object(&record)
		links = append(links, parseLink(&body))
	}
	slices.SortFunc(links, func(a, b Link) int {
		return cmp.Or(cmp.Compare(a.order, b.order), strings.Compare(a.Name, b.Name))
	})
	return links
}

// readDenseIndex parses a link info or an attribute info message. If the object keeps those in a heap, it returns the
// heap and the records that list them.
func (r *reader) readDenseIndex(info *block, orderBytes, treeKind int) (*fractalHeap, []block) {
	const tracksOrder = 1 << 0
	info.expect("\x00")
	if flags := info.number(1); flags&tracksOrder != 0 {
		info.skip(orderBytes)
	}
	heap, tree := info.address(), info.address()
	if heap == NoAddress {
		return nil, nil
	}
	return r.readFractalHeap(heap), r.readRecords(tree, treeKind)
}

func parseLink(b *block) Link {
	const hasOrder, hasType, hasCharacterSet = 1 << 2, 1 << 3, 1 << 4
	const hard, soft, external = 0, 1, 64
	link := Link{Address: NoAddress}
	b.expect("\x01")
	flags, kind := b.number(1), hard
	if flags&hasType != 0 {
		kind = b.number(1)
	}
	if flags&hasOrder != 0 {
		link.order = b.number(8)
	}
	if flags&hasCharacterSet != 0 {
		b.skip(1)
	}
	link.Name = string(b.bytes(b.number(1 << (flags & 3))))
	switch kind {
	case hard:
		link.Address = b.address()
		b.require(link.Address != NoAddress)
	case soft:
		link.Path = string(b.bytes(b.number(2)))
	case external:
		target := b.part(b.what, b.number(2))
		target.expect("\x00")
		names := strings.TrimSuffix(string(target.bytes(target.left())), "\x00")
		link.File, link.Path, _ = strings.Cut(names, "\x00")
	default:
		b.require(false)
	}
	return link
}

// readSymbolTable returns the links of a group in the oldest format. A tree lists them in the order of their names,
// and a local heap holds those names.
func (r *reader) readSymbolTable(m *block) (links []Link) {
	const what = "list of variables"
	const softLink, padBytes = 2, 16
	root := m.address()
	heap := r.read(what, m.address(), int64(8+2*r.lengthBytes+r.addressBytes))
	heap.expect("HEAP\x00")
	heap.skip(3)
	size := heap.length()
	heap.skip(r.lengthBytes)
	names := r.read(what, heap.address(), int64(size))
	nameAt := func(offset int) string {
		rest := *names
		rest.skip(offset)
		return untilZero(rest.bytes(rest.left()))
	}

	previous := ""
	visitNode := func(_ *block, address int64) {
		b := r.read(what, address, 8)
		b.expect("SNOD\x01")
		b.skip(1)
		entries := r.read(what, address+8, int64(b.number(2)*(r.lengthBytes+r.addressBytes+8+padBytes)))
		b.require(entries.left() > 0)
		for entries.left() > 0 {
			link := Link{Name: nameAt(entries.length()), Address: entries.address()}
			kind := entries.number(4)
			entries.skip(4)
			pad := entries.part(what, padBytes)
			if kind == softLink {
				link.Address, link.Path = NoAddress, nameAt(pad.number(4))
			}
			b.require(link.Name > previous && (link.Address != NoAddress || link.Path != ""))
			previous = link.Name
			links = append(links, link)
		}
	}
	oldTree{reader: r, what: what, kind: oldTreeLinks, keyBytes: r.lengthBytes, visitLeaf: visitNode}.walk(root)
	return links
}
