package result

import (
	"path/filepath"
	"reflect"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// productsResult has an anomaly, a control and northward transports.
// The fixtures products-v1.json and products-v1.nc hold it.
func productsResult() *audit.Result {
	const start, end = "1850-01-16T12:00:00", "1879-01-16T12:00:00"
	return &audit.Result{
		Records: []audit.Record{{
			Source: "a", Region: audit.Global, Layer: "0-700", Calendar: "noleap", Time: start,
			Values: map[string]float64{"heat_anomaly_J": 1e22 / 3},
		}},
		Warnings: []string{"a: --annual leaves out 1849"},
		Provenance: audit.Provenance{
			Program: "hsbdiag test", Files: []string{"a.nc"}, Annual: true, Base: "1850-1859",
			Controls: []audit.ControlMatch{{Source: "a", Control: "c", Degree: 2, RunDate: start, ControlDate: end}},
		},
		FurtherColumns: audit.Columns{{Key: "heat_anomaly_J", Units: "J", Quantity: "heat", Kind: audit.KindAnomaly}},
		NorthwardTransport: []audit.NorthwardTransport{
			{Source: "a", Latitude: -0.1, Heat: new(0.0), HeatResidual: new(-1e9 / 7), Start: start, End: end},
			{Source: "longer", Heat: new(1e15 / 3), Salt: new(-0.7), SaltResidual: new(0.1)},
		},
	}
}

func TestProductsAreSavedAndLoadedWhole(t *testing.T) {
	want := productsResult()
	for _, name := range []string{"products.json", "products.nc"} {
		path := filepath.Join(t.TempDir(), name)
		must(t, Save(path, want))
		if got := load(t, path); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, want)
		}
	}
}

func TestProductsOfTheFirstSchemaLoadWhole(t *testing.T) {
	for _, path := range []string{"testdata/products-v1.json", "testdata/products-v1.nc"} {
		if got, want := load(t, path), productsResult(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", path, got, want)
		}
	}
}
