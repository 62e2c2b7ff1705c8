package netcdf

import (
	"bytes"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

func FuzzClassicHeaderKeepsVariablesInsideTheFile(f *testing.F) {
	attrs := store.Attrs{"scale": store.Numbers(store.Float32, 2)}
	for _, kind := range []Kind{Classic, Offset64, CDF5} {
		path, _ := sample(f, kind,
			VarSpec{Name: "v", Type: store.Int16, Dims: dims(3), Attrs: attrs},
			VarSpec{Name: "r", Type: store.Int8, Dims: recordDims(2, 3)},
			VarSpec{Name: "s", Type: store.Float64, Dims: recordDims(2)})
		f.Add(contents(f, path))
	}
	f.Add([]byte("CDF\x01\x00\x00\x00\x00\x00\x00\x00\x0a\x7f\xff\xff\xff")) // It declares 2^31 - 1 dimensions.
	f.Fuzz(func(t *testing.T, data []byte) {
		size := int64(len(data))
		header, err := readClassicHeader(bytes.NewReader(data), size)
		if err != nil {
			return
		}
		for _, v := range header.vars {
			if v.begin < 0 || v.bytes < 0 || header.recordBytes < 0 || !v.record && v.begin+v.bytes > size {
				t.Fatalf("accepted %+v in %d bytes", header, size)
			}
		}
	})
}
