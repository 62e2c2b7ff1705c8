package hdf5

import "slices"

// These are the types of header message that matter here.
const (
	messageDataspace     = 0x01
	messageLinkInfo      = 0x02
	messageDatatype      = 0x03
	messageOldFill       = 0x04
	messageFill          = 0x05
	messageLink          = 0x06
	messageExternalFiles = 0x07
	messageLayout        = 0x08
	messageFilters       = 0x0b
	messageAttribute     = 0x0c
	messageSharedTable   = 0x0f
	messageContinuation  = 0x10
	messageSymbolTable   = 0x11
	messageAttributeInfo = 0x15
	lastMessageType      = 0x18
)

// flagShared marks a message whose body only says where the true body is.
const flagShared = 1 << 1

// A header is the list of messages that describe an object. It may be spread over several blocks of the file.
type header struct {
	first    *block
	messages []message
}

type message struct {
	kind, flags int
	within      *block
	place       span
}

func (m message) body() block { return m.within.at(m.place) }

// readHeader reads an object header of either version. Only version 2 has checksums.
func (r *reader) readHeader(address int64) *header {
	const what = "object header"
	const usualBytes, usualMessages = 512, 24
	b := r.readUpTo(what, address, usualBytes)
	isOld := b.left() > 0 && b.data[0] == 1
	var size, statedCount, orderBytes int
	if isOld {
		b.skip(2)
		statedCount = b.number(2)
		b.skip(4) // This counts the links to the object.
		size = b.number(4)
		b.skip(4)
	} else {
		size, orderBytes = parseHeaderStart(b)
	}
	b.setSize(b.used + size)

	h := &header{first: b, messages: make([]message, 0, usualMessages)}
	seen := visited{}
	for blocks := []*block{b}; len(blocks) > 0; blocks = blocks[1:] {
		b := blocks[0]
		seen.add(b)
		if !isOld {
			b.checkLastSum()
		}
		known := len(h.messages)
		h.messages = appendMessages(h.messages, b, isOld, orderBytes)
		for _, m := range h.messages[known:] {
			if m.kind == messageContinuation {
				body := m.body()
				next := r.read(what, body.address(), int64(body.length()))
				if !isOld {
					next.expect("OCHK")
				}
				blocks = append(blocks, next)
			}
		}
	}
	// Zeros read as empty messages, so only the count shows that they have replaced others.
	b.require(!isOld || len(h.messages) == statedCount)
	return h
}

// setSize cuts or extends a block whose size was not known when it was read.
func (b *block) setSize(size int) {
	if size > len(b.data) {
		b.data = b.reader.read(b.what, b.start, int64(size)).data
	}
	if b.ok() {
		b.data = b.data[:size]
	} else {
		b.used = 0
	}
}

// parseHeaderStart parses the start of a version 2 header. It returns the size of the rest of the block, and the
// width of the number that gives each message's order of creation.
func parseHeaderStart(b *block) (size, orderBytes int) {
	const hasCreationOrder, hasAttributeLimits, hasTimes = 1 << 2, 1 << 4, 1 << 5
	const checksumBytes = 4
	b.expect("OHDR\x02")
	flags := b.number(1)
	if flags&hasTimes != 0 {
		b.skip(16)
	}
	if flags&hasAttributeLimits != 0 {
		b.skip(4)
	}
	if flags&hasCreationOrder != 0 {
		orderBytes = 2
	}
	return b.number(1<<(flags&3)) + checksumBytes, orderBytes
}

// appendMessages parses one block of a header. Each message starts with its type, its size and its flags.
func appendMessages(messages []message, b *block, isOld bool, orderBytes int) []message {
	typeBytes, spareBytes := 1, orderBytes
	if isOld {
		typeBytes, spareBytes = 2, 3
	}
	for b.left() >= typeBytes+3+spareBytes {
		kind, size, flags := b.number(typeBytes), b.number(2), b.number(1)
		b.skip(spareBytes)
		b.require(!isOld || size%8 == 0 && kind <= lastMessageType)
		messages = append(messages, message{kind, flags, b, b.span(size)})
	}
	return messages
}

func (h *header) has(kind int) bool {
	return slices.ContainsFunc(h.messages, func(m message) bool { return m.kind == kind })
}

// all returns the bodies of the messages of a type.
func (h *header) all(kind int) (bodies []*block) {
	for _, m := range h.messages {
		if m.kind != kind {
			continue
		}
		body := m.body()
		if m.flags&flagShared != 0 {
			body = followShared(&body, kind)
		}
		bodies = append(bodies, &body)
	}
	return bodies
}

// one returns the body of a message that the header must have once.
func (h *header) one(kind int) *block {
	bodies := h.all(kind)
	h.first.require(len(bodies) == 1)
	if len(bodies) == 0 {
		return h.first
	}
	return bodies[0]
}

// followShared returns the true body of a shared message. That lies in a heap, or in the header of a named type.
func followShared(b *block, kind int) block {
	const inHeap, heapIDBytes = 1, 8
	r := b.reader
	version, place := b.number(1), b.number(1)
	b.require(version >= 1 && version <= 3)
	if version == 3 && place == inHeap {
		return r.sharedMessage(kind, b.part(b.what, heapIDBytes))
	}
	if version == 1 {
		b.skip(6 + r.lengthBytes)
	}
	for _, m := range r.readHeader(b.address()).messages {
		if m.kind == kind && m.flags&flagShared == 0 {
			return m.body()
		}
	}
	b.require(false)
	return *b
}

// sharedMessage returns a message from the heap that the file keeps for its type.
func (r *reader) sharedMessage(kind int, id *block) block {
	heap := r.sharedHeaps[kind]
	id.require(heap != nil)
	if heap == nil {
		return *id
	}
	return heap.object(id)
}

// readSharedHeaps finds the heaps of shared messages, if the extension of the superblock lists any.
func (r *reader) readSharedHeaps(extension *header) {
	for _, m := range extension.all(messageSharedTable) {
		m.expect("\x00")
		address, count := m.address(), m.number(1)
		table := r.read("table of shared messages", address, int64(8+count*(14+2*r.addressBytes)))
		table.checkLastSum()
		table.expect("SMTB")
		for table.left() > 0 {
			table.skip(2)
			kinds := table.number(2) // Bit n is set if the heap takes messages of type n.
			table.skip(10 + r.addressBytes)
			heapAddress := table.address()
			if heapAddress == NoAddress {
				continue
			}
			heap := r.readFractalHeap(heapAddress)
			for kind := range 16 {
				if kinds>>kind&1 != 0 {
					r.sharedHeaps[kind] = heap
				}
			}
		}
	}
}
