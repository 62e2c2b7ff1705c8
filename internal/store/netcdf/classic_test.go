package netcdf

import (
	"bytes"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

func FuzzClassicHeaderKeepsVariablesInsideTheFile(f *testing.F) {
	for _, format := range []Kind{Classic, Offset64, CDF5} {
		path, _ := sample(f, format,
			VarSpec{Name: "v", Type: store.Int16, Dims: dims(3), Attrs: store.Attrs{"scale": store.Numbers(store.Float32, 2)}},
			VarSpec{Name: "r", Type: store.Int8, Dims: recordDims(2, 3)}, VarSpec{Name: "s", Type: store.Float64, Dims: recordDims(2)})
		f.Add(contents(f, path))
	}
	f.Add([]byte("CDF\x01\x00\x00\x00\x00\x00\x00\x00\x0a\x7f\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, b []byte) {
		h, err := readClassicHeader(bytes.NewReader(b), int64(len(b)))
		if err != nil {
			return
		}
		for _, v := range h.vars {
			if v.begin < 0 || v.bytes < 0 || h.recordBytes < 0 || !v.record && v.begin+v.bytes > int64(len(b)) {
				t.Fatalf("accepted %+v in %d bytes", h, len(b))
			}
		}
	})
}
