package audit_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble/catalog"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/mpp"
)

const manyTiles = 60

// saveInManyTiles lets a function change the tiles, which it is given in the order of their ranks.
func saveInManyTiles(
	t *testing.T, ocean *testfiles.Ocean, storage testfiles.Storage, change func([]*testfiles.File),
) (dir string) {
	var boxes []domain.Box
	for n := range manyTiles {
		i, j := 4*(n%10), 5*(n/10)
		boxes = append(boxes, domain.Box{I0: i, I1: i + 4, J0: j, J1: j + 5})
	}
	byName := ocean.Output.Tiles("grid_T", sharedGrid, 1, boxes)
	var tiles []*testfiles.File
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		tiles = append(tiles, byName[name])
	}
	change(tiles)
	dir = t.TempDir()
	ocean.Mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
	for name, tile := range byName {
		tile.SaveAs(t, filepath.Join(dir, name), storage)
	}
	return dir
}

func TestRanksShareTheHeadersOfTiles(t *testing.T) {
	const ranks = 4
	ocean := testfiles.NewOcean(sharedGrid, 4)
	for name, storage := range map[string]testfiles.Storage{
		"deflated": deflated(map[string]int{"time": 1, "z": 1}), "classic": {Format: netcdf.CDF5},
	} {
		dir := saveInManyTiles(t, ocean, storage, func([]*testfiles.File) {})
		must(t, mpp.Run(ranks, func(comm mpp.Comm) error {
			var opened atomic.Int64
			known := catalog.Default()
			open := known.Formats[0].Open
			known.Formats[0].Open = func(path string, pool *store.Pool) (*store.Dataset, error) {
				opened.Add(1)
				return open(path, pool)
			}
			a, err := audit.OpenWithCatalog(t.Context(), []string{dir}, audit.Options{Comm: comm}, known)
			if err != nil {
				return err
			}
			defer a.Close()
			result, err := a.Run(t.Context())
			if err != nil {
				return err
			}
			audittest.Holds(t, result.Records, ocean.Integrals(), 0)
			// The first rank also reads some single cells for all.
			if comm.Rank() > 0 && opened.Load() > manyTiles*2/3 {
				t.Errorf("%s: rank %d has read %d headers of %d", name, comm.Rank(), opened.Load(), manyTiles)
			}
			return nil
		}))
	}
}

func TestRanksGiveOneAnswerForAnOddTile(t *testing.T) {
	ocean := testfiles.NewOcean(sharedGrid, 2)
	storage := deflated(map[string]int{"time": 1, "z": 1})
	for name, c := range map[string]struct {
		change func(tile *testfiles.File)
		want   string
	}{
		"packed": {func(f *testfiles.File) {
			f.Var("thetao").Map(func(x float64) float64 { return x / 2 }).Set("scale_factor", 2.0)
		}, "records"},
		"other units":    {func(f *testfiles.File) { f.Var("thetao").Set("units", "K") }, "grid or units differ"},
		"no salinity":    {func(f *testfiles.File) { f.Drop("so") }, "variable so is missing"},
		"a record short": {func(f *testfiles.File) { *f = *f.Slice("time", 0, 1) }, "records do not match"},
		"another's rank": {func(f *testfiles.File) { f.Set("DOMAIN_number", 7) }, "both claim to be rank 7"},
		"not placed":     {func(f *testfiles.File) { f.Set("DOMAIN_position_first", -1) }, "makes no sense"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := saveInManyTiles(t, ocean, storage, func(tiles []*testfiles.File) { c.change(tiles[41]) })
			answer := sameOnAnyRanks(t, "", func(_ int, open opener) (string, error) {
				a, err := open(dir)
				if err != nil {
					return "", err
				}
				result, err := a.Run(t.Context())
				if err == nil {
					audittest.Holds(t, result.Records, ocean.Integrals(), 0)
				}
				return "records", err
			})
			if !strings.Contains(answer, c.want) {
				t.Errorf("the ranks say %q, want %q", answer, c.want)
			}
		})
	}
}

func TestRanksThatSeeOtherTilesSaySo(t *testing.T) {
	dir := saveInManyTiles(t, testfiles.NewOcean(sharedGrid, 1), testfiles.Storage{Format: netcdf.CDF5},
		func([]*testfiles.File) {})
	copied := t.TempDir()
	must(t, os.CopyFS(copied, os.DirFS(dir)))
	for _, other := range []string{copied, filepath.Join(dir, "absent")} {
		for rank, answer := range onRanks(t, 3, "", func(rank int, open opener) (string, error) {
			_, err := open([]string{dir, other, dir}[rank])
			return "", err
		}) {
			if !strings.Contains(answer, "alike") && !strings.Contains(answer, "absent") {
				t.Errorf("rank %d says %q", rank, answer)
			}
		}
	}
}
