package integrate

import (
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/inmemory"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
)

func TestOnlyValuesThatLieInTheirOwnFileHaveAKey(t *testing.T) {
	open := func(name string) *store.Dataset {
		dataset, err := netcdf.Open("../store/netcdf/testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = dataset.Close() })
		return dataset
	}
	inMemory, err := inmemory.New("a.nc", nil, inmemory.Variable{Name: "x", Type: store.Float64, Values: []float64{1}})
	if err != nil {
		t.Fatal(err)
	}
	unusual, links := open("unusual.nc"), open("links.nc")
	for v, want := range map[*store.Var]bool{
		unusual.Var("half"): true, unusual.Var("virtual"): false, unusual.Var("external"): false,
		links.Var("relative"): true, links.Var("elsewhere"): false, inMemory.Var("x"): false,
	} {
		array, err := v.Array()
		if err != nil {
			t.Fatal(err)
		}
		if got := newKeyMaker().ofFile(array).Known(); got != want {
			t.Errorf("whether %s has a key is %v", v.Name, got)
		}
	}
}
