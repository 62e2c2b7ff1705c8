package audit_test

import (
	"fmt"
	"math"
	"math/big"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// A pacific is a made-up ocean on a sheared grid that spans the date line.
type pacific struct{ *testfiles.Ocean }

func (pacific) lon(i, j int) float64 { return 140 + 3*float64(i) + 1.25*float64(j) }
func (pacific) lat(i, j int) float64 { return -30 + 4*float64(j) - 0.5*float64(i) }

// newPacific stores longitudes from least up to least+360.
func newPacific(least float64) pacific {
	p := pacific{testfiles.NewOcean(domain.Grid{Nx: 23, Ny: 17, Nz: 11}, 4)}
	copy(p.Mesh.Add("gphit", p.flat(), 0).Values, p.plane(p.lat))
	copy(p.Mesh.Add("glamt", p.flat(), 0).Values, p.plane(func(i, j int) float64 { return least + math.Mod(p.lon(i, j)-least, 360) }))
	return p
}

func (p pacific) flat() []store.Dim { return []store.Dim{p.Y, p.X} }

func (p pacific) plane(at func(i, j int) float64) (values []float64) {
	for c := range p.Columns() {
		values = append(values, at(c%p.Nx, c/p.Nx))
	}
	return values
}

func (p pacific) save(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	p.Mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
	p.Output.Save(t, filepath.Join(dir, "SEA_1d_20010101_20010104_grid_T.nc"))
	return dir
}

func exactly(x float64) *big.Float { return new(big.Float).SetPrec(512).SetFloat64(x) }

// A stratum gives the share that it has of the cell of level k between two depths.
type stratum func(k int, top, bottom *big.Float) *big.Float

func between(upper, lower float64) stratum {
	return func(_ int, top, bottom *big.Float) *big.Float {
		from := slices.MaxFunc([]*big.Float{top, exactly(upper)}, (*big.Float).Cmp)
		to := slices.MinFunc([]*big.Float{bottom, exactly(lower)}, (*big.Float).Cmp)
		if to.Cmp(from) <= 0 {
			return exactly(0)
		}
		return exactly(0).Quo(exactly(0).Sub(to, from), exactly(0).Sub(bottom, top))
	}
}

func level(n int) stratum {
	return func(k int, _, _ *big.Float) *big.Float { return exactly(map[bool]float64{true: 1}[k == n]) }
}

// oracle integrates each record over a region and a stratum, in math/big.
func (p pacific) oracle(inside func(i, j int) bool, share stratum) []testfiles.Integrals {
	all := make([]testfiles.Integrals, p.T.Len)
	for n := range all {
		volume, heat, salt := exactly(0), exactly(0), exactly(0)
		for c := range p.Columns() {
			i, j, top := c%p.Nx, c/p.Nx, exactly(0)
			for k := 0; k < p.Nz && inside(i, j); k++ {
				of := func(name string) *big.Float { return exactly(*p.Output.Var(name).At(n, k, j, i)) }
				bottom := exactly(0).Add(top, exactly(*p.Mesh.Var("e3t_0").At(k, j, i)))
				if *p.Mesh.Var("tmask").At(k, j, i) == 1 {
					v := exactly(p.area(i, j))
					v.Mul(v, of("e3t")).Mul(v, share(k, top, bottom))
					volume.Add(volume, v)
					heat.Add(heat, exactly(0).Mul(v, of("thetao")))
					salt.Add(salt, exactly(0).Mul(v, of("so")))
				}
				top = bottom
			}
		}
		all[n].Volume, _ = volume.Float64()
		all[n].Heat, _ = heat.Float64()
		all[n].Salt, _ = salt.Float64()
	}
	return all
}

func (p pacific) area(i, j int) float64 {
	return *p.Mesh.Var("e1t").At(j, i) * *p.Mesh.Var("e2t").At(j, i)
}

func part(r *audit.Result, region, layer string) []audit.Record {
	return slices.DeleteFunc(slices.Clone(r.Records), func(r audit.Record) bool { return r.Region != region || r.Layer != layer })
}

// Some T points lie on the edges of these boxes.
const threeRegions = `
region:
  dateline: [170, -160, -10, 18]
  east: {lon: [200, 260], lat: [-90, 90]}
  block: {i: [9, 15], j: [4, 12]}
`

func (p pacific) regions() map[string]func(i, j int) bool {
	return map[string]func(i, j int) bool{
		audit.Global: func(_, _ int) bool { return true },
		"dateline": func(i, j int) bool {
			return 170 <= p.lon(i, j) && p.lon(i, j) < 200 && -10 <= p.lat(i, j) && p.lat(i, j) < 18
		},
		"east":  func(i, j int) bool { return p.lon(i, j) >= 200 },
		"block": func(i, j int) bool { return 8 <= i && i < 15 && 3 <= j && j < 12 },
	}
}

// The cuts at 60 and 63 m mostly cross the same cell, and that at 3 m lies in the top one.
var strata = map[string]stratum{
	audit.AllDepths: between(0, 1e9), "0-3": between(0, 3), "3-60": between(3, 60), "60-63": between(60, 63),
	"63-150.5": between(63, 150.5), "150.5-bottom": between(150.5, 1e9),
}

const fiveLayers = "layers: [0, 3, 60, 63, 150.5]\n"

func TestRegionsAndLayersAgreeWithBig(t *testing.T) {
	for _, least := range []float64{-180, 0} {
		p := newPacific(least)
		r := audittest.Run(t, threeRegions+fiveLayers, p.save(t))
		if len(r.Records) != 4*6*4 {
			t.Fatalf("got %d records", len(r.Records))
		}
		for region, inside := range p.regions() {
			for layer, share := range strata {
				t.Run(fmt.Sprint(least, region, layer), func(t *testing.T) {
					audittest.Holds(t, part(r, region, layer), p.oracle(inside, share), 1e-14)
				})
			}
		}
	}
}

func TestEveryLevelAgreesWithBig(t *testing.T) {
	p := newPacific(-180)
	r := audittest.Run(t, threeRegions+"layers: levels", p.save(t))
	for region, inside := range p.regions() {
		for k := range p.Nz - 1 {
			audittest.Holds(t, part(r, region, fmt.Sprint("level-", k+1)), p.oracle(inside, level(k)), 0)
		}
	}
}

func TestPartsChangeNoBitAndDependOnNoLayout(t *testing.T) {
	dir := newPacific(-180).save(t)
	whole := audittest.Run(t, "", dir)
	for _, layers := range []string{fiveLayers, "layers: levels\n"} {
		parts := audittest.Run(t, threeRegions+layers+"threads: 1", dir)
		audittest.Same(t, part(parts, audit.Global, audit.AllDepths), whole.Records)
		for _, layout := range []string{"ranks: 3x2", "ranks: 2x5\nthreads: 7", "backend: go\nthreads: 3"} {
			audittest.Same(t, audittest.Run(t, threeRegions+layers+layout, dir).Records, parts.Records)
		}
	}
}

func TestLayersAddUpOnRealRuns(t *testing.T) {
	for _, run := range []string{leaky, clean} {
		r := audittest.Run(t, "layers: [0, 70, 700]", testfiles.Path(run))
		for n, total := range part(r, audit.Global, audit.AllDepths) {
			for _, key := range []string{audit.KeyHeat, audit.KeySalt, audit.KeyVolume} {
				var sum float64
				for _, layer := range []string{"0-70", "70-700", "700-bottom"} {
					sum += part(r, audit.Global, layer)[n].Values[key]
				}
				if !testfiles.Near(sum, total.Values[key], 1e-15) {
					t.Errorf("%s, %s: the layers hold %.17g of %s, and the whole %.17g", run, total.Source, sum, key, total.Values[key])
				}
			}
		}
	}
}

func TestFreshWaterChangeAndTrend(t *testing.T) {
	// Every cell warms by 0, 1, 3 and 3 K at days 0 to 3: a slope of 1.1 K a day,
	// with misses of -0.1, -0.2, 0.7 and -0.4 K.
	p := newPacific(0)
	for name, values := range map[string][]float64{"thetao": {4, 5, 7, 7}, "so": {30, 30, 30, 30}, "e3t": {20, 20, 20, 20}} {
		for n := range p.Output.Var(name).Values {
			p.Output.Var(name).Values[n] = values[n/p.Cells()]
		}
	}
	r := audittest.Run(t, threeRegions+fiveLayers+"reference-salinity: 40", p.save(t))
	inside, area := p.regions()["dateline"], 0.0
	for c := range p.Columns() {
		if i, j := c%p.Nx, c/p.Nx; inside(i, j) && *p.Mesh.Var("tmask").At(1, j, i) == 1 {
			area += p.area(i, j)
		}
	}
	volume := p.oracle(inside, strata["3-60"])[0].Volume
	perKelvin, stderr := audittest.Rho0*audittest.Cp*volume, math.Sqrt(0.7/2/5)
	for key, want := range map[string]float64{
		audit.KeyMeanTemperature: 7, audit.KeyMeanSalinity: 30, audit.KeyFreshWater: volume / 4, "heat_change_J": 3 * perKelvin,
		"heat_trend_J_yr": 1.1 * 365.25 * perKelvin, "heat_trend_stderr_J_yr": stderr * 365.25 * perKelvin,
		"heat_trend_W_m2": 1.1 * perKelvin / 86400 / area, "heat_trend_stderr_W_m2": stderr * perKelvin / 86400 / area,
		"salt_trend_kg_yr": 0,
	} {
		if got, known := part(r, "dateline", "3-60")[3].Values[key]; !known || !testfiles.Near(got, want, 1e-13) {
			t.Errorf("%s is %.17g, want %.17g", key, got, want)
		}
	}
}

func TestMapsHoldEachColumn(t *testing.T) {
	p := newPacific(-180)
	a, err := audittest.Open(t, fiveLayers+"ranks: 2x2", p.save(t))
	if err != nil {
		t.Fatal(err)
	}
	var maps []*audit.Map
	if _, err := a.RunWithMaps(t.Context(), func(m *audit.Map) error { maps = append(maps, m); return nil }); err != nil || len(maps) != 4 {
		t.Fatalf("got %d maps and %v", len(maps), err)
	}
	last := maps[3]
	for c := 0; c < p.Columns(); c += 7 {
		check := func(prefix string, at int, layer string) {
			w := p.oracle(func(i, j int) bool { return p.Index(i, j, 0) == c }, strata[layer])
			perArea := audittest.Rho0 / p.area(c%p.Nx, c/p.Nx)
			for key, want := range map[string]float64{
				"heat_J_m2": w[3].Heat * audittest.Cp * perArea, "salt_kg_m2": w[3].Salt * 1e-3 * perArea,
				"heat_change_J_m2": (w[3].Heat - w[0].Heat) * audittest.Cp * perArea,
			} {
				if got := last.Field(prefix + key)[at]; math.IsNaN(got) != (w[3].Volume == 0) || w[3].Volume > 0 && !testfiles.Near(got, want, 1e-12) {
					t.Errorf("column %d, layer %s: %s is %g, want %g", c, layer, key, got, want)
				}
			}
		}
		check("", c, audit.AllDepths)
		for n, layer := range last.Layers {
			check("layer_", n*p.Columns()+c, layer.Name)
		}
	}
	if len(last.Layers) != 5 || !slices.Equal(last.Lat, p.plane(p.lat)) {
		t.Errorf("the map has the layers %v, or the wrong latitudes", last.Layers)
	}
}

func TestMapsPlaceTheLandThatNoRankWrote(t *testing.T) {
	p := newPacific(0)
	for c := range p.Columns() {
		if i, j := c%p.Nx, c/p.Nx; j == 0 || i < 10 && j < 7 {
			p.Mesh.Var("glamt").Values[c], p.Mesh.Var("gphit").Values[c] = 0, 0
		}
	}
	if _, err := opened(t, p.save(t), rk3).RunWithMaps(t.Context(), func(m *audit.Map) error {
		if west := slices.Min(m.Lon); west != p.lon(0, 7) {
			return fmt.Errorf("the map reaches %g degrees east", west)
		}
		return nil
	}); err != nil {
		t.Error(err)
	}
}
