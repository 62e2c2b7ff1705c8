package audit_test

import (
	"math"
	"math/big"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// A pacific is a made-up ocean on a sheared grid that spans the date line. The tests of
// regions, layers and maps use it. Its methods count i, j and k from 0.
type pacific struct{ *testfiles.Ocean }

func (pacific) lon(i, j int) float64 { return 140 + 3*float64(i) + 1.25*float64(j) }
func (pacific) lat(i, j int) float64 { return -30 + 4*float64(j) - 0.5*float64(i) }

// newPacific stores its longitudes in the range from leastLon up to leastLon + 360.
func newPacific(leastLon float64) pacific {
	p := pacific{testfiles.NewOcean(domain.Grid{Nx: 23, Ny: 17, Nz: 11}, 4)}
	storedLon := func(i, j int) float64 { return leastLon + math.Mod(p.lon(i, j)-leastLon, 360) }
	p.Mesh.Add("gphit", p.planeDims(), p.plane(p.lat)...)
	p.Mesh.Add("glamt", p.planeDims(), p.plane(storedLon)...)
	return p
}

func (p pacific) planeDims() []store.Dim { return []store.Dim{p.Y, p.X} }

// plane returns a value for each column, in array order.
func (p pacific) plane(valueAt func(i, j int) float64) (values []float64) {
	for column := range p.Columns() {
		values = append(values, valueAt(column%p.Nx, column/p.Nx))
	}
	return values
}

// area returns that of a column [m2].
func (p pacific) area(i, j int) float64 {
	return *p.Mesh.Var("e1t").At(j, i) * *p.Mesh.Var("e2t").At(j, i)
}

func (p pacific) isWet(i, j, k int) bool { return *p.Mesh.Var("tmask").At(k, j, i) == 1 }

func (p pacific) save(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	p.Mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
	p.Output.Save(t, filepath.Join(dir, "SEA_1d_20010101_20010104_grid_T.nc"))
	return dir
}

// Some T points lie on the edges of these boxes.
const threeRegions = `
region:
  dateline: [170, -160, -10, 18]
  east: {lon: [200, 260], lat: [-90, 90]}
  block: {i: [9, 15], j: [4, 12]}
`

// regions returns, for the globe and for each of threeRegions, a test of whether a column is inside it.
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

// In most columns, the depths 60 and 63 m lie in the same cell. The depth 3 m lies in the top cell.
const fiveLayers = "layers: [0, 3, 60, 63, 150.5]\n"

// layerShares describes the whole depth and each of fiveLayers.
var layerShares = map[string]layerShare{
	audit.AllDepths: betweenDepths(0, 1e9),
	"0-3":           betweenDepths(0, 3),
	"3-60":          betweenDepths(3, 60),
	"60-63":         betweenDepths(60, 63),
	"63-150.5":      betweenDepths(63, 150.5),
	"150.5-bottom":  betweenDepths(150.5, 1e9),
}

// A layerShare returns the share of a cell that lies in a layer. The cell is in level k, and
// reaches from the depth top to the depth bottom [m].
type layerShare func(k int, top, bottom *big.Float) *big.Float

// bigFloat returns a number with so many bits that the rounding of what follows does not matter.
func bigFloat(x float64) *big.Float { return new(big.Float).SetPrec(512).SetFloat64(x) }

func betweenDepths(upper, lower float64) layerShare {
	return func(_ int, top, bottom *big.Float) *big.Float {
		from := slices.MaxFunc([]*big.Float{top, bigFloat(upper)}, (*big.Float).Cmp)
		to := slices.MinFunc([]*big.Float{bottom, bigFloat(lower)}, (*big.Float).Cmp)
		if to.Cmp(from) <= 0 {
			return bigFloat(0)
		}
		inLayer, thickness := bigFloat(0).Sub(to, from), bigFloat(0).Sub(bottom, top)
		return bigFloat(0).Quo(inLayer, thickness)
	}
}

func onlyLevel(level int) layerShare {
	return func(k int, _, _ *big.Float) *big.Float {
		if k == level {
			return bigFloat(1)
		}
		return bigFloat(0)
	}
}

// integrals integrates each record over a region and a layer, in math/big.
func (p pacific) integrals(inside func(i, j int) bool, share layerShare) []testfiles.Integrals {
	all := make([]testfiles.Integrals, p.T.Len)
	for record := range all {
		volume, heat, salt := bigFloat(0), bigFloat(0), bigFloat(0)
		for column := range p.Columns() {
			i, j := column%p.Nx, column/p.Nx
			if !inside(i, j) {
				continue
			}
			top := bigFloat(0)
			for k := range p.Nz {
				valueOf := func(name string) *big.Float { return bigFloat(*p.Output.Var(name).At(record, k, j, i)) }
				bottom := bigFloat(0).Add(top, bigFloat(*p.Mesh.Var("e3t_0").At(k, j, i)))
				if p.isWet(i, j, k) {
					water := bigFloat(p.area(i, j)) // It becomes the cell's volume within the layer.
					water.Mul(water, valueOf("e3t"))
					water.Mul(water, share(k, top, bottom))
					volume.Add(volume, water)
					heat.Add(heat, bigFloat(0).Mul(water, valueOf("thetao")))
					salt.Add(salt, bigFloat(0).Mul(water, valueOf("so")))
				}
				top = bottom
			}
		}
		all[record].Volume, _ = volume.Float64()
		all[record].Heat, _ = heat.Float64()
		all[record].Salt, _ = salt.Float64()
	}
	return all
}
