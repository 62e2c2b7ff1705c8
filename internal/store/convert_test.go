package store

import (
	"slices"
	"testing"
)

func TestFillValueReadsBackInEveryType(t *testing.T) {
	const count = 11
	for valueType, fill := range map[Type]float64{
		Int8: -127, Int16: -32767, Int32: -2147483647, Int64: -9223372036854775806,
		Uint8: 255, Uint16: 65535, Uint32: 4294967295, Uint64: 18446744073709551614,
		Float32: 9.969209968386869e36, Float64: 1e20,
	} {
		stored := make([]byte, count*valueType.Size())
		valueType.PutAll(stored, fill)
		got := make([]float64, count)
		convert(got, 1, stored, valueType)
		if !slices.Equal(got, slices.Repeat([]float64{fill}, count)) {
			t.Errorf("%v: got %v, want %v", valueType, got, fill)
		}
	}
}
