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

func sameOnGPU(t *testing.T, settings, dir string) {
	t.Helper()
	audittest.Same(t, audittest.Run(t, settings+"\nbackend: cuda", dir).Records, audittest.Run(t, settings+"\nbackend: go", dir).Records)
}

func TestGPUGivesThePlainGoBits(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		sameOnGPU(t, "ranks: 2x1", testfiles.Path("nemo-5.0/full_T_linssh_mlf"))
		sameOnGPU(t, "from: grid_T\nlayers: [0, 300]\nregion: {west: [0, 90, -90, 90]}", testfiles.Path("nemo-5.0/full_T_nomelt"))
	})
}

func TestGPUGivesThePlainGoBitsOnTheCorpus(t *testing.T) {
	cudatest.Need(t)
	for _, dir := range testfiles.Glob(t, testfiles.Corpus(t), "nemo-5.0/*/expected.csv") {
		if dir = filepath.Dir(dir); filepath.Base(dir) != "full_F_mskland" { // whose stream cannot be read
			t.Run(filepath.Base(dir), func(t *testing.T) {
				sameOnGPU(t, "threads: 4", dir)
				sameOnGPU(t, "layers: levels", dir)
			})
		}
	}
}

func TestStagedFormOnGPUGivesNEMOsOwnBudget(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		dir := testfiles.Path("nemo-5.0/full_T_nomelt")
		matchNEMO(t, audittest.Run(t, "from: restart\nsum: ddpdd\nbackend: cuda", dir).Records, filepath.Join(dir, "expected.csv"))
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
	if r, err := audittest.Try(t, "backend: cuda", testfiles.Path("nemo-5.0/gyre_leak")); r != nil || !errors.Is(err, cuda.ErrOutOfMemory) {
		t.Errorf("got %v and %v", r, err)
	}
}
