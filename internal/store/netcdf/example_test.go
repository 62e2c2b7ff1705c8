package netcdf_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// This example writes a compressed variable, and reads two of its columns transposed.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	must(err)
	defer func() { must(os.RemoveAll(dir)) }()
	path := filepath.Join(dir, "sst.nc")

	w, err := netcdf.Create(path, netcdf.NetCDF4, nil, []netcdf.VarSpec{{
		Name:    "sst",
		Type:    store.Float32,
		Dims:    []store.Dim{{Name: "y", Len: 2}, {Name: "x", Len: 3}},
		Deflate: 1,
	}})
	must(err)
	w.Put("sst", []float64{11, 12, 13, 21, 22, 23})
	must(w.Close())

	dataset, err := netcdf.Open(path)
	must(err)
	sst, err := dataset.Var("sst").Array()
	must(err)
	defer func() { must(dataset.Close()) }()

	type index = [store.MaxRank]int
	columns := make([]float64, 4)
	box := store.Selection{Start: index{0, 1}, Count: index{2, 2}, Stride: index{1, 2}}
	must(store.Read(&store.Reader{}, sst, box, columns))
	fmt.Println(columns)
	// Output: [12 22 13 23]
}
