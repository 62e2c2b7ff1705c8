package cf

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// The dimensions of the product.
var (
	timeDim  = store.Dim{Name: "time", Len: 2}
	depthDim = store.Dim{Name: "depth", Len: 3}
	latDim   = store.Dim{Name: "lat", Len: 2}
	lonDim   = store.Dim{Name: "lon", Len: 4}
	cellDims = []store.Dim{depthDim, latDim, lonDim}
)

const productCells = 3 * 2 * 4

// product is two records of a regular grid that covers the globe. It has no land, and no mesh.
func product() *testfiles.File {
	f := testfiles.New()
	f.Add("time", []store.Dim{timeDim}, 1, 2).Set("units", "days since 2001-01-01")
	f.Add("depth", []store.Dim{depthDim}, 5, 15, 35).Set("units", "m")
	f.Add("lat", []store.Dim{latDim}, -45, 45).Set("units", "degrees_north")
	f.Add("lon", []store.Dim{lonDim}, 45, 135, 225, 315).Set("units", "degrees_east")
	dims := append([]store.Dim{timeDim}, cellDims...)
	f.Add("thetao", dims, 10).Set("units", "degC")
	f.Add("so", dims, 35).Set("units", "1e-3")
	return f
}

func tryOpen(t *testing.T, f *testfiles.File, settings string) (*ocean.Run, error) {
	t.Helper()
	parsed, err := namelist.ParseSettings([]byte(settings))
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "product.nc")
	f.Save(t, path)
	assumed := &assemble.Model{
		Names: stateRows, Longitudes: Longitudes, Latitudes: Latitudes,
		Constants: hsb.Constants{Rho0: 1026, Cp: 3992}, Advice: ocean.PlainAdvice(),
	}
	catalog := assemble.Catalog{Formats: []store.Format{netcdf.Format()}, Models: []*assemble.Model{Model(assumed)}}
	options := assemble.Options{Catalog: catalog, Settings: parsed, Comm: mpp.Single{}}
	run, err := assemble.Open(t.Context(), []string{path}, options)
	if err == nil {
		t.Cleanup(run.Close)
	}
	return run, err
}

func open(t *testing.T, f *testfiles.File, settings string) *ocean.Run {
	t.Helper()
	run, err := tryOpen(t, f, settings)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func meshOf(t *testing.T, f *testfiles.File) *ocean.Mesh {
	t.Helper()
	return open(t, f, "").Meshes[0]
}

func wantRefusal(t *testing.T, f *testfiles.File, settings, phrase string) {
	t.Helper()
	if _, err := tryOpen(t, f, settings); err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("the error is %v, want one with %q", err, phrase)
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestAModelsOwnNamesComeFirstAndOnlyOnce(t *testing.T) {
	wantEqual(t, "own", strings.Join(Row(assemble.SSH, "eta", "SSH").Names, " "), "eta SSH zos")
	wantEqual(t, "common", strings.Join(Row(assemble.SSH).Names, " "), "zos SSH")
}

func TestTheSeaLevelOfAnArchiveIsNotUsed(t *testing.T) {
	f := product()
	f.Add("zos", []store.Dim{timeDim, latDim, lonDim}, 1)
	wantEqual(t, "plain", open(t, f, "").Series[0].States[0].SSH.Present(), true)
	wantEqual(t, "archived", open(t, f.Set("mip_era", "CMIP6"), "").Series[0].States[0].SSH.Present(), false)
}
