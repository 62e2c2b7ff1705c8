package audit_test

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

var calibrationTrials = flag.Int("trials", 2, "how many oceans to simulate for each pattern and storage")

// A storage rounds temperatures, and writes them.
type storage struct {
	step  float64 // between the values near 10 degC
	round func(x float64) float64
	write func(v *testfiles.Var) // takes the rounded values; it may be nil
}

const shortStep, shortOffset = 32.0 / 65534, 14

func toSingle(x float64) float64 { return float64(float32(x)) }

func toShort(x float64) float64 { return math.Round((x-shortOffset)/shortStep)*shortStep + shortOffset }

var storages = map[string]storage{
	"float32": {0x1p-20, toSingle, func(v *testfiles.Var) { v.Retype(store.Float32) }},
	"widened": {0x1p-20, toSingle, nil},
	"kelvin":  {0x1p-15, func(x float64) float64 { return toSingle(x+273.15) - 273.15 }, nil},
	"shorts": {shortStep, toShort, func(v *testfiles.Var) {
		v.Map(func(x float64) float64 { return (x - shortOffset) / shortStep }).Retype(store.Int16)
		v.Set("scale_factor", shortStep).Set("add_offset", float64(shortOffset))
	}},
	"unpacked": {shortStep, toShort, nil},
	"decimals": {1e-4, func(x float64) float64 { return math.Round(x*1e4) / 1e4 }, nil},
	"shaved":   {0x1p-13, toBits(16), nil},
}

// A pattern gives the first temperature of a cell from its depth, as a share of the whole, and two random numbers.
// The first of those is the column's, and the second the cell's.
type pattern func(depth, ofColumn, ofCell float64) float64

var patterns = map[string]pattern{
	"layers":         func(depth, _, _ float64) float64 { return 3 + 17*math.Exp(-3*depth) },
	"columns":        func(depth, ofColumn, _ float64) float64 { return 3 + 17*math.Exp(-3*depth) + 4*ofColumn },
	"noisy":          func(depth, _, ofCell float64) float64 { return 3 + 17*math.Exp(-3*depth) + 4*ofCell },
	"nearly uniform": func(depth, _, ofCell float64) float64 { return 10.37 + 0.02*(1-depth)*(1-depth) + 1e-3*ofCell },
}

// A restingOcean changes only by vertical diffusion, from a state that its storage holds exactly.
type restingOcean struct {
	grid    domain.Grid
	pattern pattern
	storage storage
	change  float64 // of a typical cell in a day, in steps of the storage
	leak    float64 // into the top cells, from the first record on [W m-2]
	seed    uint64
	// isExact says that only the first state is rounded, as when a model starts from a file and writes float64.
	isExact bool
}

var testGrid = domain.Grid{Nx: 20, Ny: 20, Nz: 12}

const restingRecords, restingThickness, secondsInDay = 4, 10, 86400 // and [m]

// worstCase is the error of the whole span if every cell is off by a step [W m-2].
func (o restingOcean) worstCase() float64 {
	depth := float64(o.grid.Nz * restingThickness)
	return o.storage.step * depth * audittest.Rho0 * audittest.Cp / ((restingRecords - 1) * secondsInDay)
}

// temperatures returns the true values of all records.
func (o restingOcean) temperatures() []float64 {
	random, columns := rand.New(rand.NewPCG(o.seed, 5)), o.grid.Columns()
	now, ofColumn := make([]float64, o.grid.Cells()), make([]float64, columns)
	offset := random.Float64()
	for n := range now {
		if n < columns {
			ofColumn[n] = random.Float64()
		}
		depth := (float64(n/columns) + offset) / float64(o.grid.Nz)
		now[n] = o.storage.round(o.pattern(depth, ofColumn[n%columns], random.Float64()))
	}
	tendency, size := make([]float64, len(now)), 0.0
	for n := range len(now) - columns {
		down := now[n] - now[n+columns]
		tendency[n], tendency[n+columns] = tendency[n]-down, tendency[n+columns]+down
		size += math.Abs(tendency[n]) / float64(len(now))
	}
	all := slices.Clone(now)
	for range restingRecords - 1 {
		for n := range now {
			now[n] += tendency[n] * o.change * o.storage.step / size
			if n < columns {
				now[n] += o.leak * secondsInDay / (audittest.Rho0 * audittest.Cp * restingThickness)
			}
		}
		all = append(all, now...)
	}
	return all
}

func (o restingOcean) check(t *testing.T) *audit.Check {
	g := o.grid
	time := store.Dim{Name: "time", Len: restingRecords, Unlimited: true}
	z, y, x := store.Dim{Name: "z", Len: g.Nz}, store.Dim{Name: "y", Len: g.Ny}, store.Dim{Name: "x", Len: g.Nx}
	mesh := testfiles.New().Set("Iperio", 1).Set("Jperio", 1).Set("NFold", 0)
	mesh.Add("e1t", []store.Dim{y, x}, 1e4)
	mesh.Add("e2t", []store.Dim{y, x}, 1e4)
	mesh.Add("e3t_0", []store.Dim{z, y, x}, restingThickness)
	mesh.Add("tmask", []store.Dim{z, y, x}, 1).Retype(store.Int8)

	output := testfiles.New()
	output.Add("time", []store.Dim{time}, 1, 2, 3, 4).Set("units", "days since 2001-01-01").Set("calendar", "noleap")
	output.Add("ssh", []store.Dim{time, y, x}, 0).Set("units", "m")
	output.Add("qt", []store.Dim{time, y, x}, 0).Set("online_operation", "instant").Set("interval_write", "1 d")
	temperature := output.Add("thetao", []store.Dim{time, z, y, x}, o.temperatures()...).Set("units", "degC")
	if !o.isExact {
		temperature.Map(o.storage.round)
	}
	if o.storage.write != nil {
		o.storage.write(temperature)
	}
	dir := t.TempDir()
	mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
	output.Save(t, filepath.Join(dir, "grid_T.nc"))
	a := openRun(t, dir, namelist.Settings{TimeScheme: "rk3", TimeStep: secondsInDay, Processes: map[string]bool{}})
	defer a.Close()
	check, err := a.Check(t.Context())
	must(t, err)
	return check
}

// largestShare returns the largest share of its uncertainty that a residual of heat takes up.
func largestShare(check *audit.Check) (largest float64) {
	for _, j := range slices.Concat(check.Series[0].Intervals, check.Series[0].Spans) {
		if j.Quantity == "heat" {
			largest = max(largest, math.Abs(j.Residual)/(j.Uncertainty+1e-6))
		}
	}
	return largest
}

func TestAMillionCellsAtRestDoNotFail(t *testing.T) {
	o := restingOcean{
		grid: domain.Grid{Nx: 200, Ny: 200, Nz: 25}, pattern: patterns["columns"],
		storage: storages["float32"], change: 0.2,
	}
	check := o.check(t)
	heat := check.Quantities[heatIndex]
	// The changes that were lost add up to far more than independent errors would.
	independent := 5 * o.worstCase() / 1000
	if heat.Verdict != hsb.Undecided || math.Abs(heat.Span.Residual) < independent {
		t.Errorf("got %s, with the span %+v", heat.Verdict, heat.Span)
	}
	o.leak = 4 * o.worstCase()
	if got := o.check(t).Quantities[heatIndex].Verdict; got != hsb.Fail {
		t.Errorf("a leak of %g W m-2 gives %s", o.leak, got)
	}
}

// With -v, this prints how sharp the verdicts are.
func TestRoundedOceansFailOnlyIfTheyLeak(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	missed := 0
	grids := []domain.Grid{testGrid, {Nx: 60, Ny: 50, Nz: 20}}
	for _, stored := range slices.Sorted(maps.Keys(storages)) {
		for _, name := range slices.Sorted(maps.Keys(patterns)) {
			var largest float64
			var found []float64 // the leaks that are sure to fail, as shares of the worst case
			for trial := range *calibrationTrials {
				o := restingOcean{
					grid: grids[trial%len(grids)], pattern: patterns[name], storage: storages[stored],
					change: math.Pow(10, -2+4.5*random.Float64()), seed: random.Uint64(),
				}
				what := fmt.Sprintf("%s as %s on %v, changing by %.2g steps", name, stored, o.grid, o.change)
				check := o.check(t)
				heat := check.Quantities[heatIndex]
				largest = max(largest, largestShare(check))
				if heat.Verdict == hsb.Fail || len(heat.Span.Gaps) > 0 {
					t.Errorf("%s: the verdict is %s, at %g +/- %g", what, heat.Verdict,
						heat.Span.Residual, heat.Span.Uncertainty)
				}
				found = append(found, 2*heat.Span.Uncertainty/o.worstCase())
				o.leak = 8 * o.worstCase()
				got := o.check(t).Quantities[heatIndex].Verdict
				if got != hsb.Fail {
					missed++
				}
				// A dozen values can lie on a wider ladder by chance.
				if got == hsb.Pass || missed > *calibrationTrials/50 {
					t.Errorf("%s: a leak of %.2g W m-2 gives %s", what, o.leak, got)
				}
			}
			slices.Sort(found)
			t.Logf("%-8s %-14s residuals up to %.2f of the uncertainty; leaks found from %.2g, %.2g, %.2g of a step",
				stored, name, largest, found[0], found[len(found)/2], found[len(found)-1])
		}
	}
}
