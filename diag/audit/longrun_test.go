package audit_test

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// A longRun is a small ocean whose contents have a closed form, written as CMIP would write it. With t in years
// of 365 days, and rows j and levels k counted from 0, a cell holds for each square metre
//
//	heat:    dz (10 - 3 k + (j + 1) (k + 1) g(t) / 100)   [degC m]
//	salt:    dz (35 + (j + 1) (k + 1) g(t) / 1000)        [psu m]
//	volume:  dz (1 + g(t) / 100000)                       [m]
//
//	g(t) = slope t + curve t^2 + season sin(2 pi t)
//
// The fluxes bring that change, less any leak. Each row also gets a steady flux that the ocean carries away.
type longRun struct {
	slope, curve, season float64
	leak                 float64 // [W m-2]

	experiment string
	year0      int       // the year in which t is 0, on the run's own clock
	edges      []float64 // of the means, or the times of the snapshots [days since t = 0]
	snapshots  bool
	calendar   string // "" is noleap
	change     func(*testfiles.File)
}

const (
	longColumns  = 3
	longCellArea = 1e12 // [m2]
	longRowArea  = longColumns * longCellArea
	longYear     = 365 * 86400.0 // [s]
	rhoCp        = audittest.Rho0 * audittest.Cp
)

var (
	longLatitudes = []float64{-45, -15, 0, 30}
	longThickness = []float64{400, 600, 2000}           // [m]
	carriedHeat   = []float64{-30, 50, 10, -30}         // by row; it sums to 0 [W m-2]
	carriedSalt   = []float64{2e-7, -1e-7, -4e-7, 3e-7} // [kg m-2 s-1]
)

// longSettings says that a longRun has all its fluxes, and gives its constants.
const longSettings = "rho0: 1026\ncp: 3991.86795711963\nprocesses: {runoff: false}\n"

// months returns the edges of some months [days], which are counted from January of the year in which t is 0.
func months(first, end int) (edges []float64) {
	before := []int{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334}
	for m := first; m <= end; m++ {
		edges = append(edges, float64(365*(m/12)+before[m%12]))
	}
	return edges
}

// every returns the edges of some periods of one length [days].
func every(days float64, count int) (edges []float64) {
	for n := range count + 1 {
		edges = append(edges, days*float64(n))
	}
	return edges
}

// g returns the mean of g from a to b [years], or its value if they are equal.
func (o longRun) g(a, b float64) float64 {
	wave := math.Sin(2 * math.Pi * a)
	if a != b {
		wave = (math.Cos(2*math.Pi*a) - math.Cos(2*math.Pi*b)) / (2 * math.Pi * (b - a))
	}
	return o.slope*(a+b)/2 + o.curve*(a*a+a*b+b*b)/3 + o.season*wave
}

func (o longRun) write(t *testing.T, dir string) (path string) {
	t.Helper()
	experiment, records := cmp.Or(o.experiment, "historical"), len(o.edges)-1
	methods := "area: mean where sea time: mean"
	if o.snapshots {
		records, methods = len(o.edges), "area: mean where sea time: point"
	}
	time, level := store.Dim{Name: "time", Len: records, Unlimited: true}, store.Dim{Name: "lev", Len: 3}
	y, x := store.Dim{Name: "j", Len: len(longLatitudes)}, store.Dim{Name: "i", Len: longColumns}
	f := testfiles.New().Set("mip_era", "CMIP6").Set("source_id", "TOY").Set("experiment_id", experiment).
		Set("variant_label", "r1i1p1f1")
	times := f.Add("time", []store.Dim{time}, 0).Set("units", fmt.Sprintf("days since %04d-01-01", o.year0)).
		Set("calendar", cmp.Or(o.calendar, "noleap"))
	f.Add("lev", []store.Dim{level}, 200, 700, 2000).Set("units", "m").Set("positive", "down")
	lat := f.Add("latitude", []store.Dim{y, x}, 0).Set("units", "degrees_north")
	lon := f.Add("longitude", []store.Dim{y, x}, 0).Set("units", "degrees_east")
	for c := range lat.Values {
		lat.Values[c], lon.Values[c] = longLatitudes[c/longColumns], float64(10*(c%longColumns))
	}
	add := func(name, units string, dims ...store.Dim) *testfiles.Var {
		return f.Add(name, dims, 0).Set("units", units).Set("coordinates", "latitude longitude")
	}
	add("areacello", "m2", y, x).Map(func(float64) float64 { return longCellArea })
	for name, units := range map[string]string{"thetao": "degC", "so": "0.001", "thkcello": "m"} {
		add(name, units, time, level, y, x).Set("cell_methods", methods)
	}
	if !o.snapshots {
		times.Set("bounds", "time_bnds")
		f.Add("time_bnds", []store.Dim{time, {Name: "bnds", Len: 2}}, 0)
		for name, units := range map[string]string{"hfds": "W m-2", "sfdsi": "kg m-2 s-1", "wfo": "kg m-2 s-1"} {
			add(name, units, time, y, x).Set("cell_methods", methods)
		}
		f.Var("wfo").Set("standard_name", "water_flux_into_sea_water")
	}
	for n := range records {
		o.fillRecord(f, n)
	}
	if o.change != nil {
		o.change(f)
	}
	path = filepath.Join(dir, "ocean_Omon_TOY_"+experiment+"_r1i1p1f1_gn.nc")
	f.Save(t, path)
	return path
}

func (o longRun) fillRecord(f *testfiles.File, n int) {
	start, end := o.edges[n], o.edges[n]
	if !o.snapshots {
		end = o.edges[n+1]
		*f.Var("time_bnds").At(n, 0), *f.Var("time_bnds").At(n, 1) = start, end
	}
	*f.Var("time").At(n) = (start + end) / 2
	a, b := start/365, end/365
	g, perSecond := o.g(a, b), (o.g(b, b)-o.g(a, a))/((b-a)*longYear)
	for c := range len(longLatitudes) * longColumns {
		j, i := c/longColumns, c%longColumns
		for k, dz := range longThickness {
			stretch, pattern := 1+g/1e5, float64((j+1)*(k+1))
			*f.Var("thkcello").At(n, k, j, i) = dz * stretch
			*f.Var("thetao").At(n, k, j, i) = (10 - 3*float64(k) + pattern*g/100) / stretch
			*f.Var("so").At(n, k, j, i) = (35 + pattern*g/1000) / stretch
		}
		if !o.snapshots {
			gain := float64(j+1) * wholeDepth * perSecond
			*f.Var("hfds").At(n, j, i) = rhoCp*gain/100 + carriedHeat[j] - o.leak
			*f.Var("sfdsi").At(n, j, i) = audittest.Rho0*gain/1e6 + carriedSalt[j]
			*f.Var("wfo").At(n, j, i) = audittest.Rho0 * 3000 * perSecond / 1e5
		}
	}
}

// wholeDepth is sum((k + 1) dz) [m].
const wholeDepth = 400 + 2*600 + 3*2000

// A longPart is a region and a layer of a longRun, with the sums that turn g into its contents.
type longPart struct {
	region, layer        string
	rows, rowWeights     float64 // the count of its rows, and the sum of j + 1
	metres, levelWeights float64 // its thickness, and the sum of (k + 1) dz
}

// longPartSettings asks for longParts.
const longPartSettings = "region: {north: [0, 360, 0, 90], south: [0, 360, -90, 0]}\nlayers: 0-700,0-2000,2000-\n"

var longParts = []longPart{
	{"global", "all", 4, 10, 3000, wholeDepth},
	{"global", "0-700", 4, 10, 700, 400 + 2*300},
	{"global", "0-2000", 4, 10, 2000, 400 + 2*600 + 3*1000},
	{"north", "all", 2, 7, 3000, wholeDepth},
	{"south", "2000-bottom", 2, 3, 1000, 3 * 1000},
}

// expectG checks that the heat, salt and volume of each part's records differ from something as g does. The
// keys have a word in the middle, as in heat_anomaly_J. Layers are cut in the stretched cells of the first record,
// so they are held less closely than the whole depth.
func expectG(t *testing.T, r *audit.Result, source, word string, count int, g func(record int) float64) {
	t.Helper()
	for _, part := range longParts {
		var records []audit.Record
		for _, record := range recordsOf(r, part.region, part.layer) {
			if strings.Contains(record.Source, source) {
				records = append(records, record)
			}
		}
		if len(records) != count {
			t.Fatalf("%v has %d records, want %d", part, len(records), count)
		}
		tolerance := 1e-7 // of g
		if part.layer != audit.AllDepths {
			tolerance = 2e-3
		}
		weight := longRowArea * part.rowWeights * part.levelWeights
		for key, perG := range map[string]float64{
			"heat_" + word + "_J":    weight * rhoCp / 100,
			"salt_" + word + "_kg":   weight * audittest.Rho0 / 1e6,
			"volume_" + word + "_m3": longRowArea * part.rows * part.metres / 1e5,
		} {
			for n, record := range records {
				if got, known := record.Values[key]; !known || math.Abs(got/perG-g(n)) > tolerance {
					t.Fatalf("%v at %s: %s is %g (known: %v), want %g", part, record.Time, key, got, known, perG*g(n))
				}
			}
		}
	}
}

// expectWarning checks that some warning holds a text, or that none does.
func expectWarning(t *testing.T, r *audit.Result, text string, want bool) {
	t.Helper()
	if strings.Contains(strings.Join(r.Warnings, "\n"), text) != want {
		t.Errorf("a warning with %q is wanted: %v; got %q", text, want, r.Warnings)
	}
}
