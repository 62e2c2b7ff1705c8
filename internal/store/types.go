package store

import "math"

// A Type is the way in which a variable's values are stored. The numbers are the same as NetCDF's.
type Type int

// These are the known types. Any other value is a type that the file itself defines.
const (
	Int8 Type = iota + 1
	Char
	Int16
	Int32
	Float32
	Float64
	Uint8
	Uint16
	Uint32
	Int64
	Uint64
	String
)

var typeFacts = [...]struct {
	name        string
	size        int // [bytes]
	defaultFill float64
}{
	Int8:    {"int8", 1, -127},
	Char:    {"char", 1, 0},
	Int16:   {"int16", 2, -32767},
	Int32:   {"int32", 4, -2147483647},
	Float32: {"float32", 4, 0x1.ep122},
	Float64: {"float64", 8, 0x1.ep122},
	Uint8:   {"uint8", 1, 255},
	Uint16:  {"uint16", 2, 65535},
	Uint32:  {"uint32", 4, 4294967295},
	Int64:   {"int64", 8, math.MinInt64},
	Uint64:  {"uint64", 8, math.MaxUint64},
	String:  {name: "string"},
}

// Numeric reports whether values of the type are numbers.
func (t Type) Numeric() bool { return t >= Int8 && t <= Uint64 && t != Char }

// Size returns the number of bytes in a value, or 0 if that is not fixed.
func (t Type) Size() int {
	if t < Int8 || t > String {
		return 0
	}
	return typeFacts[t].size
}

// DefaultFill returns what an unwritten value reads as, when the variable declares no fill value. It is 0 for a type
// that is not numeric.
func (t Type) DefaultFill() float64 {
	if !t.Numeric() {
		return 0
	}
	return typeFacts[t].defaultFill
}

func (t Type) String() string {
	if t < Int8 || t > String {
		return "user-defined"
	}
	return typeFacts[t].name
}

// Product multiplies sizes that a file declares. It cannot overflow, because it stops at 2^60, which is more than any
// file or memory holds.
func Product[N int | int64](sizes ...N) int64 {
	const tooLarge = 1 << 60
	product := int64(1)
	for _, size := range sizes {
		if size != 0 && product > tooLarge/int64(size) {
			product = tooLarge
		} else {
			product *= int64(size)
		}
	}
	return product
}
