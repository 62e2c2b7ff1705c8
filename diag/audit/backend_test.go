package audit_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/cudatest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func expectSameOnGPU(t *testing.T, settings, dir string) {
	t.Helper()
	onGPU := audittest.Run(t, settings+"\nbackend: cuda", dir)
	inPlainGo := audittest.Run(t, settings+"\nbackend: go", dir)
	audittest.Same(t, onGPU.Records, inPlainGo.Records)
}

func TestGPUGivesThePlainGoBits(t *testing.T) {
	const withParts = "from: grid_T\nlayers: [0, 300]\nregion: {west: [0, 90, -90, 90]}"
	cudatest.Run(t, func(t *testing.T) {
		expectSameOnGPU(t, "ranks: 2x1", testfiles.Path("nemo-5.0/full_T_linssh_mlf"))
		expectSameOnGPU(t, withParts, testfiles.Path(cleanRun))
	})
}

func TestGPUGivesThePlainGoBitsOnTheCorpus(t *testing.T) {
	cudatest.Need(t)
	for _, table := range testfiles.Glob(t, testfiles.Corpus(t), "nemo-5.0/*/expected.csv") {
		dir := filepath.Dir(table)
		if filepath.Base(dir) == "full_F_mskland" { // Its output cannot be read.
			continue
		}
		t.Run(filepath.Base(dir), func(t *testing.T) {
			expectSameOnGPU(t, "threads: 4", dir)
			expectSameOnGPU(t, "layers: levels", dir)
		})
	}
}

func TestStagedFormOnGPUGivesNEMOsOwnBudget(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		dir := testfiles.Path(cleanRun)
		result := audittest.Run(t, "from: restart\nsum: ddpdd\nbackend: cuda", dir)
		expectNEMOsBudget(t, result.Records, filepath.Join(dir, "expected.csv"))
	})
}

func TestGPUNamesABadCell(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		dir := testfiles.CopyRun(t, "nemo-5.0/gyre_qco_delay")
		testfiles.Edit(t, dir, "*restart.nc", func(f *testfiles.File) { *f.Var("sn").At(0, 2, 4, 6) = 1e20 })
		audittest.Refused(t, "sn: the wet cell i=7, j=5, k=3", "backend: cuda", dir)
	})
}

func TestAGPUThatFailsGivesNoNumber(t *testing.T) {
	cudatest.Simulate(t).Limit(t, 30_000)
	result, err := audittest.Try(t, "backend: cuda", testfiles.Path(leakyRun))
	if result != nil || !errors.Is(err, cuda.ErrOutOfMemory) {
		t.Errorf("got %v and %v", result, err)
	}
}
