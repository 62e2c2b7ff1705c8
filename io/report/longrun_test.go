package report_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/io/report"
)

// A longRun is monthly means of a flat ocean that is warmed evenly, in a calendar of 360 days.
// Each month's flux is steady, so its mean state is the state in its middle.
type longRun struct {
	experiment string
	firstYear  string // as in "1850"
	months     int
	warming    float64 // the mean of the flux [W m-2]
	leak       float64 // from the start of month leakFrom on, counted from 0 [W m-2]
	leakFrom   int
	// south is a flux that only the southern row gets, and that the northern one loses [W m-2].
	south float64
}

const (
	monthSeconds = 30 * 86400
	columnArea   = 1e12 // [m2]
	levelDepth   = 50   // [m]
	mega         = 1e6
)

var rowLatitudes = []float64{-45, -15, 15, 45}

// The ocean has this many columns in a row, and this many levels.
const rowLength, levels = 3, 2

func (r longRun) flux(month int) float64 {
	return r.warming + 8*math.Cos(2*math.Pi*(float64(month)+0.5)/12)
}

// sinceFirstRecord adds up a rate, from the middle of the first month to that of each [MJ m-2].
func (r longRun) sinceFirstRecord(rate func(month int) float64) []float64 {
	sums := []float64{0}
	for month := 1; month < r.months; month++ {
		sums = append(sums, sums[month-1]+(rate(month-1)+rate(month))/2*monthSeconds/mega)
	}
	return sums
}

func (r longRun) leakIn(month int) float64 {
	if month < r.leakFrom {
		return 0
	}
	return r.leak
}

func (r longRun) input() []float64    { return r.sinceFirstRecord(r.flux) }
func (r longRun) residual() []float64 { return r.sinceFirstRecord(r.leakIn) }

func (r longRun) change() []float64 {
	return r.sinceFirstRecord(func(month int) float64 { return r.flux(month) + r.leakIn(month) })
}

// temperatures returns that of each record [degC].
func (r longRun) temperatures() (list []float64) {
	for _, gain := range r.change() {
		list = append(list, 10+gain*mega/(audittest.Rho0*audittest.Cp*levelDepth*levels))
	}
	return list
}

// save writes the run into a directory, as one file in the manner of CMIP.
func (r longRun) save(t *testing.T, dir string) {
	t.Helper()
	time, lev := store.Dim{Name: "time", Len: r.months, Unlimited: true}, store.Dim{Name: "lev", Len: levels}
	j, i := store.Dim{Name: "j", Len: len(rowLatitudes)}, store.Dim{Name: "i", Len: rowLength}
	f := testfiles.New().Set("mip_era", "CMIP6").Set("source_id", "TOY").Set("experiment_id", r.experiment).
		Set("variant_label", "r1i1p1f1").Set("grid_label", "gn").Set("table_id", "Omon")
	add := func(name, units string, dims ...store.Dim) *testfiles.Var {
		return f.Add(name, dims, 0).Set("units", units)
	}
	addMean := func(name, units string, dims ...store.Dim) *testfiles.Var {
		return add(name, units, dims...).Set("cell_methods", "time: mean").Set("coordinates", "latitude longitude")
	}
	times := add("time", "days since "+r.firstYear+"-01-01", time).Set("calendar", "360_day").Set("bounds", "time_bnds")
	bounds := f.Add("time_bnds", []store.Dim{time, {Name: "bnds", Len: 2}}, 0)
	f.Add("lev", []store.Dim{lev}, 0.5*levelDepth, 1.5*levelDepth).Set("units", "m").Set("positive", "down")
	f.Add("areacello", []store.Dim{j, i}, columnArea).Set("units", "m2")
	latitude, longitude := add("latitude", "degrees_north", j, i), add("longitude", "degrees_east", j, i)
	addMean("thkcello", "m", time, lev, j, i).Map(func(float64) float64 { return levelDepth })
	temperature, flux := addMean("thetao", "degC", time, lev, j, i), addMean("hfds", "W m-2", time, j, i)
	for month, degrees := range r.temperatures() {
		*times.At(month), *bounds.At(month, 0), *bounds.At(month, 1) =
			30*float64(month)+15, 30*float64(month), 30*float64(month+1)
		for row, north := range rowLatitudes {
			for column := range rowLength {
				*latitude.At(row, column), *longitude.At(row, column) = north, 30*float64(column)
				*flux.At(month, row, column) = r.flux(month) + []float64{r.south, 0, 0, -r.south}[row]
				for k := range levels {
					*temperature.At(month, k, row, column) = degrees
				}
			}
		}
	}
	f.Save(t, filepath.Join(dir, "thetao_Omon_TOY_"+r.experiment+"_r1i1p1f1_gn.nc"))
}

// folderOf saves some runs in a new directory.
func folderOf(t *testing.T, runs ...longRun) string {
	t.Helper()
	dir := t.TempDir()
	for _, r := range runs {
		r.save(t, dir)
	}
	return dir
}

func reviewOf(t *testing.T, settings string, paths ...string) *audit.Review {
	t.Helper()
	a, err := audittest.Open(t, settings, paths...)
	if err != nil {
		t.Fatal(err)
	}
	review, err := a.Review(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return review
}

func pageOf(t *testing.T, settings string, runs ...longRun) *report.Document {
	t.Helper()
	page, _ := documentOf(t, reviewOf(t, settings, folderOf(t, runs...)))
	return page
}
