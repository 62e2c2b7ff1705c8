package reading_test

import (
	"math/rand/v2"
	"os"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// A knownRun is one stream of a run, with its mesh, and all that is known to be true of it.
type knownRun struct {
	name, streamName string
	mesh, stream     *file
	namelist         string
	settings         string
	leaks            bool
	// mayPass says that the files, as they are, can show that the run conserves.
	mayPass bool

	temperature, salinity, thickness string // the names of the variables
	// firstTime is that of the first record, or the middle of its period, and spacing the time between records [h].
	firstTime, spacing int
	year               int
}

// integrals returns the contents of each record, from math/big. Columns count as the model's tmaskutil says.
func (r *knownRun) integrals() []testfiles.Integrals {
	mesh := r.mesh.Copy()
	if mesh.Has("tmaskutil") {
		counted, mask := mesh.Var("tmaskutil").Values, mesh.Var("tmask").Values
		for cell := range mask {
			mask[cell] *= counted[cell%len(counted)]
		}
	}
	output := testfiles.New()
	for name, stored := range map[string]string{"thetao": r.temperature, "so": r.salinity, "e3t": r.thickness} {
		output.Add(name, r.stream.Var(stored).Dims, r.stream.Var(stored).Values...)
	}
	return (&testfiles.Ocean{Mesh: mesh, Output: output}).Integrals()
}

func realRun(t *testing.T, run, stream string) *knownRun {
	dir := testfiles.Path("nemo-5.0/" + run)
	path := testfiles.Glob(t, dir, "*"+stream+".nc")[0]
	namelist, err := os.ReadFile(dir + "/namelist_cfg")
	must(t, err)
	return &knownRun{
		name: run + " " + stream, streamName: path[len(dir)+1:], namelist: string(namelist), settings: rk3,
		mesh: testfiles.Load(t, dir+"/"+meshName), stream: testfiles.Load(t, path),
		temperature: "toce", salinity: "soce", thickness: "e3t", year: 1,
	}
}

// knownRuns returns real and made-up runs. Three of them conserve, and two leak.
func knownRuns(t *testing.T) []*knownRun {
	snapshots := realRun(t, "full_T_nomelt", "budget_T")
	snapshots.firstTime, snapshots.spacing, snapshots.mayPass = 6, 6, true

	means := realRun(t, "full_T_nomelt", "grid_T")
	means.firstTime, means.spacing, means.temperature, means.salinity = 3, 6, "thetao", "so"

	leaking := realRun(t, "gyre_leak", "budget_T")
	leaking.firstTime, leaking.spacing, leaking.leaks = 72, 72, true

	return []*knownRun{snapshots, means, leaking, madeUpRun("made up", 0), madeUpRun("made up with a leak", 0.01)}
}

// madeUpRun returns eight snapshots in plain CF, with the mean fluxes between them. Heat, salt and water enter the
// top wet cell of each column, and the cells below it exchange heat and salt. The leak [W m-2] is in no flux.
func madeUpRun(name string, leak float64) *knownRun {
	const hours = 8
	o := testfiles.NewOcean(domain.Grid{Nx: 14, Ny: 10, Nz: 6}, 8)
	r := &knownRun{
		name: name, streamName: "SEA_8h_20010101_20010103_grid_T.nc", mesh: o.Mesh, stream: o.Output,
		settings: rk3 + "free-surface: nonlinear\nprocesses: {runoff: false}\n", leaks: leak != 0, mayPass: leak == 0,
		temperature: "thetao", salinity: "so", thickness: "e3t", firstTime: hours, spacing: hours, year: 2001,
	}
	time := o.Output.Var("time").Set("units", "hours since 2001-01-01").Set("bounds", "time_bnds")
	bounds := o.Output.Add("time_bnds", dims{o.T, {Name: "bnds", Len: 2}}, 0)
	for n := range time.Values {
		time.Values[n] *= hours
		*bounds.At(n, 0), *bounds.At(n, 1) = time.Values[n]-hours, time.Values[n]
	}
	for names, f := range map[[2]string]*file{{"glamt", "gphit"}: o.Mesh, {"nav_lon", "nav_lat"}: o.Output} {
		longitudes := f.Add(names[0], dims{o.Y, o.X}, 0).Set("units", "degrees_east")
		latitudes := f.Add(names[1], dims{o.Y, o.X}, 0).Set("units", "degrees_north")
		for c := range latitudes.Values {
			longitudes.Values[c], latitudes.Values[c] = 10+float64(c%o.Nx)/8, 20+float64(c/o.Nx)/8
		}
	}

	random := rand.New(rand.NewPCG(7, 8))
	flux := func(name, units string, size float64) *testfiles.Var {
		v := o.Output.Add(name, dims{o.T, o.Y, o.X}, 0).Set("units", units).Set("cell_methods", "time: mean")
		return v.Map(func(float64) float64 { return size * (1 + random.NormFloat64()) })
	}
	heat, salt, water := flux("qt", "W/m2", 50), flux("sfx", "g/m2/s", 1e-3), flux("empmr", "kg/m2/s", 1e-4)
	temperature, salinity, thickness := o.Output.Var("thetao"), o.Output.Var("so"), o.Output.Var("e3t")
	for _, v := range []*testfiles.Var{temperature, salinity, thickness} {
		v.Set("cell_methods", "time: point").Map(func(x float64) float64 { return x * (1 + 1e-4*random.Float64()) })
	}
	for n := 1; n < o.T.Len; n++ {
		for c := range o.Columns() {
			j, i := c/o.Nx, c%o.Nx
			var wet []int
			for k := range o.Nz {
				*thickness.At(n, k, j, i) = *thickness.At(n-1, k, j, i)
				if *o.Mesh.Var("tmask").At(k, j, i) != 0 {
					wet = append(wet, k)
				}
			}
			if wet == nil {
				continue
			}
			const perDensity = hours * 3600 / float64(audittest.Rho0)
			*thickness.At(n, wet[0], j, i) -= *water.At(n, j, i) * perDensity
			gains := []float64{(*heat.At(n, j, i) + leak) * perDensity / audittest.Cp, *salt.At(n, j, i) * perDensity}
			for q, tracer := range []*testfiles.Var{temperature, salinity} {
				fromAbove := gains[q] // [m times the tracer's units]
				for _, k := range wet {
					toBelow := 0.01 * random.NormFloat64()
					if k == wet[len(wet)-1] {
						toBelow = 0
					}
					amount := *tracer.At(n-1, k, j, i)**thickness.At(n-1, k, j, i) + fromAbove - toBelow
					*tracer.At(n, k, j, i), fromAbove = amount / *thickness.At(n, k, j, i), toBelow
				}
			}
		}
	}
	return r
}

// NEMO's own volume and change of heat show that the sums of math/big count the cells that the model does.
func TestTheKnownContentsAreTheModelsOwn(t *testing.T) {
	run := knownRuns(t)[0]
	own, all := testfiles.Table(t, testfiles.Path("nemo-5.0/full_T_nomelt/expected.csv")), run.integrals()
	first, last := all[0], all[len(all)-1]
	change, ownChange := last.Heat-first.Heat, own["48"]["zbg15"]-own["12"]["zbg15"]
	if !testfiles.Near(last.Volume, own["48"]["zbg17"], 1e-14) || !testfiles.Near(change, ownChange, 1e-9) {
		t.Errorf("the volume is %v and the heat has changed by %v, but NEMO has %v", last.Volume, change, own["48"])
	}
}
