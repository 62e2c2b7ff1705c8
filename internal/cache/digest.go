package cache

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"hash"
	"unsafe"
)

// A Key stands for some facts. The zero Key says that they could not all be described, so that a value
// which depends on them must not be cached.
type Key [sha256.Size]byte

// Known reports whether the key stands for all the facts that it was to be made from.
func (k Key) Known() bool { return k != Key{} }

// A Digest makes a key from the facts that are added to it, in their order.
type Digest struct {
	hash      hash.Hash
	isUnknown bool
	text      []byte
}

// NewDigest starts a key. The purpose tells it from keys of other kinds.
func NewDigest(purpose string) *Digest {
	d := &Digest{hash: sha256.New()}
	return d.Add(purpose)
}

// Add adds some values, with all the fields of a struct, exported or not. So a field that a struct gains later
// is covered too. A pointer that is not nil makes the key unknown, as its address says nothing of what it leads to.
// The caller must add that itself, and clear the pointer in a copy of the struct.
func (d *Digest) Add(values ...any) *Digest {
	d.text = fmt.Appendf(d.text[:0], "%#v", values)
	d.hash.Write(d.text)
	// This is how fmt writes the address of a pointer, a function or a channel that lies within another value.
	d.isUnknown = d.isUnknown || bytes.Contains(d.text, []byte(")(0x"))
	return d
}

// AddKeys adds the facts that some other keys stand for. If one of them is unknown, so is this key.
func (d *Digest) AddKeys(keys ...Key) *Digest {
	for _, k := range keys {
		d.hash.Write(k[:])
		d.isUnknown = d.isUnknown || !k.Known()
	}
	return d
}

// AddArray is [Digest.Add] for many numbers, and is far quicker.
func AddArray[T uint8 | int16 | int32 | float64](d *Digest, values []T) {
	size := len(values) * int(unsafe.Sizeof(T(0)))
	d.Add(size)
	d.hash.Write(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), size))
}

// Key returns the key of all that has been added.
func (d *Digest) Key() Key {
	if d.isUnknown {
		return Key{}
	}
	return Key(d.hash.Sum(nil))
}
