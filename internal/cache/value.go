package cache

import (
	"bytes"
	"encoding/gob"
	"fmt"
)

// Encode returns the saved form of a value that holds only numbers, in structs, arrays and slices.
//
// It returns nil unless [Decode] gives the very same value back. Package gob would silently drop a field that
// is not exported, and the sign of a zero.
func Encode[T any](value T) []byte {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		return nil
	}
	decoded := Decode[T](encoded.Bytes())
	if decoded == nil || fmt.Sprintf("%#v", *decoded) != fmt.Sprintf("%#v", value) {
		return nil
	}
	return encoded.Bytes()
}

// Decode returns the value of a saved form, or nil if the bytes are not one.
func Decode[T any](encoded []byte) *T {
	value := new(T)
	if len(encoded) == 0 || gob.NewDecoder(bytes.NewReader(encoded)).Decode(value) != nil {
		return nil
	}
	return value
}
