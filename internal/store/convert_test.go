package store

import (
	"slices"
	"testing"
)

func TestPresetFillReadsBackInEveryType(t *testing.T) {
	for kind, fill := range map[Type]float64{
		Int8: -127, Int16: -32767, Int32: -2147483647, Int64: -9223372036854775806, Float32: 9.969209968386869e36, Float64: 1e20,
		Uint8: 255, Uint16: 65535, Uint32: 4294967295, Uint64: 18446744073709551614,
	} {
		stored, got := make([]byte, 11*kind.Size()), make([]float64, 11)
		kind.PutAll(stored, fill)
		if convert(got, 1, stored, kind); !slices.Equal(got, slices.Repeat([]float64{fill}, 11)) {
			t.Errorf("%v: got %v, want %v", kind, got, fill)
		}
	}
}
