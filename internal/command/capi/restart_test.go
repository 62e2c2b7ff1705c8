package capi

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// finishAll does the global sum of some ranks, as a model would.
func finishAll(t *testing.T, ranks []*Model) {
	t.Helper()
	var total []int64
	for _, m := range ranks {
		words, err := m.Integers()
		must(t, err)
		if total == nil {
			total = make([]int64, len(words))
		}
		for n, word := range words {
			total[n] += word
		}
	}
	for _, m := range ranks {
		words, _ := m.Integers()
		copy(words, total)
		must(t, m.Finish())
	}
}

// A restartRun is the restart and the mesh of a run of NEMO.
type restartRun struct {
	file            *testfiles.File
	grid            domain.Grid
	area, thickness domain.Field[float64]
	linearSurface   bool
}

func (r *restartRun) field(name string) domain.Field[float64] {
	values := r.file.Var(name).Values
	g := domain.Grid{Nx: r.grid.Nx, Ny: r.grid.Ny, Nz: len(values) / r.grid.Columns()}
	return domain.Field[float64]{Grid: g, Data: values}
}

func loadRestartRun(t *testing.T, dir string, linearSurface bool) *restartRun {
	file := testfiles.Load(t, filepath.Join(dir, "FULL_00000048_restart.nc"))
	file.Vars = append(file.Vars, testfiles.Load(t, filepath.Join(dir, "mesh_mask.nc")).Vars...)
	dims := file.Var("tn").Dims
	g := domain.Grid{Nx: dims[3].Len, Ny: dims[2].Len, Nz: dims[1].Len}
	r := &restartRun{file: file, grid: g, linearSurface: linearSurface}

	r.area = r.field("e1t")
	for c, e2t := range r.field("e2t").Data {
		r.area.Data[c] *= e2t
	}
	r.thickness = r.field("e3t_0")
	if linearSurface {
		return r
	}
	// The cells stretch with the sea level.
	mask := r.field("tmask")
	for c, ssh := range r.field("sshn").Data {
		var depth float64
		for n := c; n < g.Cells(); n += g.Columns() {
			depth += r.thickness.Data[n] * mask.Data[n]
		}
		for n := c; n < g.Cells(); n += g.Columns() {
			r.thickness.Data[n] *= 1 + float64(ssh*(1/depth))
		}
	}
	return r
}

const restartHalo = 2

// startRank gives one rank its part of the run, and starts its first sum.
func (r *restartRun) startRank(t *testing.T, s domain.Subdomain, ranks int, elapsed float64) *Model {
	withHalo := func(f domain.Field[float64]) Array { return arrayOf(f.Sub(s.Outer)) }
	m, err := New(r.thickness.Sub(s.Outer).Grid, restartHalo, ranks)
	must(t, err)
	must(t, m.Put("tmask", withHalo(r.field("tmask"))))
	must(t, m.Put("e1e2t", withHalo(r.area)))
	must(t, m.Put("tmask_i", withHalo(r.field("tmaskutil"))))
	must(t, m.Set("elapsed_s", elapsed))
	for _, array := range m.keptArrays() {
		if array.ofRestart && r.file.Has(array.name) {
			must(t, m.Put(array.name, arrayOf(r.field(array.name).Sub(s.Inner))))
		}
	}
	for _, scalar := range m.scalars() {
		if scalar.ofRestart && r.file.Has(scalar.name) {
			must(t, m.Set(scalar.name, r.file.Var(scalar.name).Values[0]))
		}
	}
	if r.linearSurface {
		must(t, m.Set("linssh", 1))
	}
	must(t, m.Start(State{
		E3t:         withHalo(r.thickness),
		Temperature: withHalo(r.field("tn")),
		Salinity:    withHalo(r.field("sn")),
		SSH:         withHalo(r.field("sshn")),
	}))
	return m
}

func TestRestartVariablesGiveNEMOsOwnBudget(t *testing.T) {
	for name, linearSurface := range map[string]bool{"full_T_nomelt": false, "full_T_linssh_mlf": true} {
		dir := testfiles.Path("nemo-5.0/" + name)
		run := loadRestartRun(t, dir, linearSurface)
		nemo := testfiles.Table(t, filepath.Join(dir, "expected.csv"))["48"]

		layout := domain.Layout{Ni: 3, Nj: 2, Halo: restartHalo}
		subdomains, err := domain.Decompose(run.grid, domain.Topology{}, layout, nil)
		must(t, err)
		var ranks []*Model
		for _, s := range subdomains {
			ranks = append(ranks, run.startRank(t, s, len(subdomains), 48*nemo["rn_Dt"]))
		}
		finishAll(t, ranks)

		tolerances := map[string]float64{"bgtemper": 1e-13, "bgsaline": 1e-13, "bgfrchfx": 1e-12, "bgvolssh": 1e-8}
		if linearSurface {
			tolerances["bgmistem"] = 1e-13
			tolerances["bgmissal"] = 1e-13
		} else {
			tolerances["bgvole3t"] = 1e-8
		}
		for key, tolerance := range tolerances {
			got, err := ranks[4].Get(key)
			want, known := nemo[key]
			if err != nil || !known || !(math.Abs(got-want) <= tolerance) {
				t.Errorf("%s: %s is %v (%v), but NEMO has %v", name, key, got, err, want)
			}
		}
	}
}
