package hdf5

import (
	"bytes"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// An Attr is an attribute. The class of its type says which list holds its values. Those of other classes are not read.
type Attr struct {
	Name  string
	Type  Type
	Space Space

	Numbers    []float64
	Strings    []string
	References [][]int64 // lists of the addresses of objects
}

// readAttrs returns the attributes of an object, in no particular order. They lie in its header or in a heap.
func (r *reader) readAttrs(h *header) (attrs []Attr) {
	inHeader := h.all(messageAttribute)
	attrs = make([]Attr, len(inHeader))
	for n, body := range inHeader {
		attrs[n] = parseAttr(body)
	}
	for _, info := range h.all(messageAttributeInfo) {
		heap, records := r.readDenseIndex(info, 2, treeAttributeNames)
		attrs = slices.Grow(attrs, len(records))
		for _, record := range records {
			var body block
			id, flags := record.part(record.what, 8), record.number(1)
			if flags&flagShared != 0 {
				body = r.sharedMessage(messageAttribute, id)
			} else {
				body = heap.object(id)
			}
			attrs = append(attrs, parseAttr(&body))
		}
	}
	return attrs
}

// parseAttr parses an attribute message. It holds a name, a type, a shape and the values.
func parseAttr(b *block) Attr {
	const sharesType, sharesSpace = 1 << 0, 1 << 1
	b.what = "attribute"
	version, flags := b.number(1), b.number(1)
	nameBytes, typeBytes, spaceBytes := b.number(2), b.number(2), b.number(2)
	b.require(version >= 1 && version <= 3)
	if version == 3 {
		b.skip(1) // This is the character set of the name.
	}
	next := func(size, sharedFlag, kind int) block {
		part := b.part(b.what, size)
		if version == 1 {
			b.skip(padded(size) - size)
		} else if flags&sharedFlag != 0 {
			return followShared(part, kind)
		}
		return *part
	}
	a := Attr{Name: untilZero(next(nameBytes, 0, 0).data)}
	b.require(len(a.Name) == nameBytes-1)
	datatype := next(typeBytes, sharesType, messageDatatype)
	a.Type = parseType(&datatype)
	dataspace := next(spaceBytes, sharesSpace, messageDataspace)
	a.Space = parseSpace(&dataspace)
	if a.Space.Empty || a.Type.Class == Other {
		return a
	}
	values := b.part(b.what, int(store.Product(store.Product(a.Space.Shape...), int64(a.Type.Size))))
	for values.left() > 0 {
		a.parseValue(values)
	}
	return a
}

// parseValue adds the next value to the attribute.
func (a *Attr) parseValue(b *block) {
	switch a.Type.Class {
	case FixedString:
		a.Strings = append(a.Strings, untilZero(b.bytes(a.Type.Size)))
	case String:
		text := parseVarying(b, 1)
		text.require(bytes.IndexByte(bytes.TrimRight(text.data, "\x00"), 0) < 0)
		a.Strings = append(a.Strings, untilZero(text.data))
	case ReferenceList:
		var addresses []int64
		list := parseVarying(b, b.reader.addressBytes)
		for list.left() > 0 {
			addresses = append(addresses, list.address())
		}
		a.References = append(a.References, addresses)
	default:
		a.Numbers = append(a.Numbers, a.Type.parseNumber(b))
	}
}

// parseVarying reads a value of varying length, which is a count and a place in the global heap. It returns the items.
func parseVarying(b *block, itemBytes int) block {
	count := b.number(4)
	if count == 0 {
		b.skip(b.reader.addressBytes + 4)
		return *b.part(b.what, 0)
	}
	items := b.globalObject()
	items.require(items.left() == count*itemBytes)
	return items
}
