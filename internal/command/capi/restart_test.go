package capi

import (
	"math"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func arrayOf[F domain.Float](f domain.Field[F]) Array {
	return Array{unsafe.Pointer(&f.Data[0]), precisionOf[F](), [5]int{f.Nx, f.Ny, f.Nz}}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// finishAll is the global sum of some ranks.
func finishAll(t *testing.T, ranks []*Model) {
	t.Helper()
	shares := make([][]int64, len(ranks))
	for n, m := range ranks {
		shares[n], _ = m.Integers()
		for i := 0; n > 0 && i < len(shares[n]); i++ {
			shares[0][i] += shares[n][i]
		}
	}
	for n, m := range ranks {
		copy(shares[n], shares[0])
		must(t, m.Finish())
	}
}

func TestRestartVariablesGiveNEMOsOwnBudget(t *testing.T) {
	for run, linear := range map[string]bool{"full_T_nomelt": false, "full_T_linssh_mlf": true} {
		dir := testfiles.Path("nemo-5.0/" + run)
		file := testfiles.Load(t, filepath.Join(dir, "FULL_00000048_restart.nc"))
		file.Vars = append(file.Vars, testfiles.Load(t, filepath.Join(dir, "mesh_mask.nc")).Vars...)
		dims := file.Var("tn").Dims
		g := domain.Grid{Nx: dims[3].Len, Ny: dims[2].Len, Nz: dims[1].Len}
		field := func(name string) domain.Field[float64] {
			values := file.Var(name).Values
			return domain.Field[float64]{Grid: domain.Grid{Nx: g.Nx, Ny: g.Ny, Nz: len(values) / g.Columns()}, Data: values}
		}
		area, e3t, tmask := field("e1t"), field("e3t_0"), field("tmask")
		for c := range area.Data {
			area.Data[c] *= field("e2t").Data[c]
			var depth float64
			for n := c; n < g.Cells(); n += g.Columns() {
				depth += e3t.Data[n] * tmask.Data[n]
			}
			for n := c; n < g.Cells() && !linear; n += g.Columns() {
				e3t.Data[n] *= 1 + float64(field("sshn").Data[c]*(1/depth))
			}
		}
		nemo := testfiles.Table(t, filepath.Join(dir, "expected.csv"))["48"]

		subdomains, err := domain.Decompose(g, domain.Topology{}, domain.Layout{Ni: 3, Nj: 2, Halo: 2}, nil)
		must(t, err)
		var ranks []*Model
		for _, s := range subdomains {
			m, err := New(tmask.Sub(s.Outer).Grid, 2, len(subdomains))
			outer := func(f domain.Field[float64]) Array { return arrayOf(f.Sub(s.Outer)) }
			must(t, err, m.Put("tmask", outer(tmask)), m.Put("e1e2t", outer(area)), m.Put("tmask_i", outer(field("tmaskutil"))), m.Set("elapsed_s", 48*nemo["rn_Dt"]))
			for _, f := range m.fixtures() {
				if f.restart && file.Has(f.name) {
					must(t, m.Put(f.name, arrayOf(field(f.name).Sub(s.Inner))))
				}
			}
			for _, n := range m.numbers() {
				if n.restart && file.Has(n.name) {
					must(t, m.Set(n.name, file.Var(n.name).Values[0]))
				}
			}
			if linear {
				must(t, m.Set("linssh", 1))
			}
			must(t, m.Start(State{E3t: outer(e3t), Temperature: outer(field("tn")), Salinity: outer(field("sn")), SSH: outer(field("sshn"))}))
			ranks = append(ranks, m)
		}
		finishAll(t, ranks)

		tolerances := map[string]float64{"bgtemper": 1e-13, "bgsaline": 1e-13, "bgfrchfx": 1e-12, "bgvolssh": 1e-8, "bgvole3t": 1e-8}
		if linear {
			tolerances["bgmistem"], tolerances["bgmissal"] = 1e-13, 1e-13
			delete(tolerances, "bgvole3t")
		}
		for name, tolerance := range tolerances {
			got, err := ranks[4].Get(name)
			if want, known := nemo[name]; err != nil || !known || !(math.Abs(got-want) <= tolerance) {
				t.Errorf("%s: %s is %v (%v), but NEMO has %v", run, name, got, err, want)
			}
		}
	}
}
