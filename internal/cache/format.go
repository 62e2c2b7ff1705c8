package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
)

// A file of the cache has these parts:
//
//	the heading
//	for each entry: its slot (32 bytes), its key (32), the length of its value (8, little-endian), and the value
//	the SHA-256 of all that comes before (32)

// heading ends with the version of the format. Raise that with any change to the parts above.
const heading = "hsbdiag cache 1\n"

// An entryHeader is what comes before a value.
type entryHeader struct {
	Slot, Key Key
	Length    uint64 // [bytes]
}

func encodeGroup(entries group) []byte {
	content := []byte(heading)
	inOrder := func(a, b Key) int { return bytes.Compare(a[:], b[:]) }
	for _, slot := range slices.SortedFunc(maps.Keys(entries), inOrder) {
		e := entries[slot]
		// Append fails only for a type that has no fixed size.
		content, _ = binary.Append(content, binary.LittleEndian, entryHeader{slot, e.key, uint64(len(e.value))})
		content = append(content, e.value...)
	}
	checksum := sha256.Sum256(content)
	return append(content, checksum[:]...)
}

// decodeGroup returns no entries unless the whole content is sound, and is of this version.
func decodeGroup(content []byte) group {
	end := len(content) - sha256.Size
	if end < 0 || sha256.Sum256(content[:end]) != Key(content[end:]) {
		return group{}
	}
	rest, isThisVersion := bytes.CutPrefix(content[:end], []byte(heading))
	if !isThisVersion {
		return group{}
	}
	entries := group{}
	for len(rest) > 0 {
		var header entryHeader
		size, err := binary.Decode(rest, binary.LittleEndian, &header)
		if err != nil || header.Length > uint64(len(rest)-size) {
			return group{}
		}
		rest = rest[size:]
		entries[header.Slot], rest = entry{header.Key, rest[:header.Length]}, rest[header.Length:]
	}
	return entries
}
