package audit_test

import (
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/cudatest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// setCell sets the wet cell i=5, j=12, k=2 in the first record of the clean run, or that column.
func setCell(name string, value float64) fileChange {
	return func(f *testfiles.File) {
		if v := f.Var(name); len(v.Dims) == 4 {
			*v.At(0, 1, 11, 4) = value
		} else {
			*v.At(0, 11, 4) = value
		}
	}
}

func TestANegativeThicknessIsNamedWhereverItComesFrom(t *testing.T) {
	const cell = ": the wet cell i=5, j=12, k=2.* has a negative thickness"
	asVolumes := func(f *testfiles.File) {
		f.Rename("e3t", "volcello").Var("volcello").Set("units", "m3").Set("standard_name", "ocean_volume")
		multiplyBy("volcello", 6e9)(f)
		setCell("volcello", -1)(f)
	}
	for want, c := range map[string]struct {
		from, files string
		change      fileChange
	}{
		"e3t" + cell:      {"budget_T", snapshotFiles, setCell("e3t", -1e-3)},
		"volcello" + cell: {"budget_T", snapshotFiles, asVolumes},
		"e3t_0" + cell:    {"restart", "mesh_mask.nc", setCell("e3t_0", -5)},
		"e3t_ini" + cell:  {"restart", "*restart.nc", setCell("e3t_ini", -5)},

		"sshn: .* i=5, j=12 holds -8000 m.* negative": {"restart", "*restart.nc", setCell("sshn", -8000)},
	} {
		dir := testfiles.CopyRun(t, cleanRun)
		testfiles.Edit(t, dir, c.files, c.change)
		for _, settings := range []string{"backend: go", "ranks: 2x2", "sum: ddpdd", "layers: [0, 100]"} {
			audittest.Refused(t, want, settings+"\nfrom: "+c.from, dir)
		}
	}
}

func TestAThicknessOfMinusZeroIsNotNegative(t *testing.T) {
	zero := audittest.Run(t, "", editSnapshots(t, cleanRun, setCell("e3t", 0)))
	minusZero := audittest.Run(t, "", editSnapshots(t, cleanRun, setCell("e3t", math.Copysign(0, -1))))
	audittest.Same(t, minusZero.Records, zero.Records)
}

func TestGPUNamesANegativeThickness(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		dir := editSnapshots(t, cleanRun, setCell("e3t", -1))
		audittest.Refused(t, "e3t: the wet cell i=5, j=12, k=2.* negative", "backend: cuda", dir)
		expectSameOnGPU(t, "", editSnapshots(t, cleanRun, setCell("e3t", math.Copysign(0, -1))))
	})
}
