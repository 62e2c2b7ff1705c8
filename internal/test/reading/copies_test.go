package reading_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// addMirroredRow adds a top row that is the row below it, from east to west.
func addMirroredRow(a *archive) {
	a.take("j", append(upTo(8), 7)...)
	for _, f := range a.files {
		f.Drop("vertices_longitude", "vertices_latitude")
		for _, v := range f.Vars {
			if last := len(v.Dims) - 1; v.Dims[last].Name == "i" {
				for plane := range slices.Chunk(v.Values, 9*v.Dims[last].Len) {
					slices.Reverse(plane[8*v.Dims[last].Len:])
				}
			}
		}
	}
}

func TestOnlyColumnsThatAreShownToBeCopiesAreLeftOut(t *testing.T) {
	repeatOne := func(a *archive) { a.take("i", append(upTo(12), 0)...) }
	addHalo := func(a *archive) { a.take("i", slices.Concat([]int{11}, upTo(12), []int{0})...) }
	dropPositions := func(a *archive) {
		a.thetao.Drop("latitude")
		a.areas.Drop("latitude")
	}
	labelAsXIOS := func(a *archive) { a.thetao.Var("thetao").Set("online_operation", "average") }
	all := func(changes ...func(*archive)) func(*archive) {
		return func(a *archive) {
			for _, change := range changes {
				change(a)
			}
		}
	}
	const byPlace, byValue = "lie in the same place", "some repeat others exactly"
	runArchiveCases(t, []archiveCase{
		{name: "one column", change: repeatOne, warning: "has 8 wet columns that " + byPlace},
		{name: "a halo", change: addHalo, warning: "has 16 wet columns that " + byPlace},
		{name: "a halo on simulated ranks", change: addHalo, settings: "ranks: 2x2", warning: byPlace},
		{name: "a mirrored row", change: addMirroredRow, warning: "has 12 wet columns that " + byPlace},
		{name: "a halo and a fold", change: all(addHalo, addMirroredRow), warning: "has 30 wet columns that"},
		{name: "a turn further, as float32", warning: byPlace, change: all(repeatOne, func(a *archive) {
			for j := range 8 {
				*a.thetao.Var("longitude").At(j, 12) += 360.00002
			}
			a.thetao.Var("longitude").Retype(store.Float32)
		})},
		{name: "a halo with stale values", warning: byPlace, change: all(addHalo, labelAsXIOS, func(a *archive) {
			for row := range slices.Chunk(a.thetao.Var("thetao").Values, 14) {
				row[0]++
				row[13]++
			}
		})},
		{name: "one column with no positions", change: all(repeatOne, dropPositions), warning: byValue},
		{name: "a bare halo", change: all(addHalo, dropPositions), settings: "ranks: 2x2", warning: byValue},
		{name: "a fold with no positions", change: all(addMirroredRow, dropPositions), warning: byValue},
		{name: "a band cut from NEMO's output", change: all(addHalo, labelAsXIOS), warning: byValue},
		{name: "positions that are all one", change: func(a *archive) {
			for _, f := range a.files {
				f.Add("longitude", archivePlane, 7)
				f.Add("latitude", archivePlane, 7)
			}
		}},
		{name: "two halves of a cell", change: all(repeatOne, func(a *archive) {
			for j := range 8 {
				for i, corners := range map[int][]float64{0: {15, 30, 30, 15}, 12: {0, 15, 15, 0}} {
					copy(a.thetao.Var("vertices_longitude").Values[4*(13*j+i):], corners)
					*a.areas.Var("areacello").At(j, i) /= 2
				}
			}
		})},
	})
}

// A box that is cut across the seam of a grid has the halo in its middle, far from any edge.
func TestCopiesAreFoundInTheMiddleOfARolledGrid(t *testing.T) {
	const nx, ny = 40, 20
	f := testfiles.New()
	plane, levels := dims{{Name: "j", Len: ny}, {Name: "i", Len: nx}}, dims{{Name: "lev", Len: 1}}
	lon := f.Add("longitude", plane, 0).Set("units", "degrees_east")
	lat := f.Add("latitude", plane, 0).Set("units", "degrees_north")
	for c := range lon.Values {
		lon.Values[c], lat.Values[c] = float64(c%nx), float64(c/nx)
	}
	f.Add("lev", levels, 5).Set("units", "m")
	f.Add("lev_bnds", append(levels, store.Dim{Name: "bnds", Len: 2}), 0, 10)
	f.Add("areacello", plane, 1.2e10)
	f.Add("thetao", slices.Concat(levels, plane), 4)
	rolled := f.Take("i", slices.Concat(upTo(21), upTo(nx)[19:])...)
	if got := audittest.Inspect(t, "", writeAlone(t, rolled)).Mesh.WetColumns; got != nx*ny {
		t.Errorf("there are %d columns, want %d", got, nx*ny)
	}
}

func TestAPartCutFromAMeshHasNoFold(t *testing.T) {
	cut := func(fx *fixture) {
		joinEdges(foldF, false)(fx) // That puts water that is no copy in the top row.
		fx.Mesh.Set("Iperio", 1).Set("Jperio", 0).Set("NFold", 1).Set("NFtype", "T")
	}
	addSummed := func(fx *fixture) { fx.Mesh.Add("tmaskutil", fx.planeDims(), 1) }
	runCases(t, []readingCase{
		{name: "by its mask", change: cut}, {name: "by tmaskutil", change: inOrder(cut, addSummed)},
	})
}

// The top row of NorESM2's grid mirrors the row below it. NumPy counts 86518 different positions among its wet columns.
func TestTheRealGridOfNorESM2HasOnlyItsTopRowAsACopy(t *testing.T) {
	dir := filepath.Join(testfiles.Corpus(t), "public", "mini-esgf-data")
	f := testfiles.Load(t, testfiles.Glob(t, dir, "sftof*.nc")[0])
	levels := dims{{Name: "lev", Len: 1}}
	f.Add("lev", levels, 5).Set("units", "m")
	f.Add("lev_bnds", append(levels, store.Dim{Name: "bnds", Len: 2}), 0, 10)
	sea := f.Var("sftof")
	f.Add("thetao", slices.Concat(levels, sea.Dims), sea.Values...).Map(func(percent float64) float64 {
		if percent > 0 {
			return 4
		}
		return math.NaN()
	})
	mesh := audittest.Inspect(t, "", writeAlone(t, f)).Mesh
	const worldOcean = 3.61e14 // [m2]
	if mesh.WetColumns != 86518 || !testfiles.Near(mesh.Area, worldOcean, 0.01) {
		t.Errorf("there are %d columns, with %g m2", mesh.WetColumns, mesh.Area)
	}
}
