package reading_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// spreadOut writes a run with a folder for each pair of records, and one for its mesh.
func spreadOut(t *testing.T) (*fixture, string) {
	fx := usualFixture()
	fx.splitRecords(map[string][]int{"out/2001/" + outputName: {0, 1}, "out/2002/" + outputName: {2, 3}})
	fx.files["static/"+meshName] = fx.Mesh
	delete(fx.files, meshName)
	fx.files["sali_ref_clim_monthly.nc"] = climatology()
	fx.files[".trash/"+outputName] = doubled(fx.Output, "thetao")
	return fx, fx.write(t)
}

func TestAFolderWithNoSeriesIsSearchedDownward(t *testing.T) {
	fx, dir := spreadOut(t)
	must(t, os.Symlink(dir, filepath.Join(dir, "out", "loop")))
	for _, paths := range [][]string{{""}, {"out", "static"}, {"**/*.nc"}, {"out/**/*grid_T.nc", "static"}} {
		for n := range paths {
			paths[n] = filepath.Join(dir, paths[n])
		}
		audittest.Holds(t, audittest.Run(t, "", paths...).Records, fx.want, 0)
	}
}

func TestAFolderIsNotSearchedIfAPathLiesInIt(t *testing.T) {
	fx, dir := spreadOut(t)
	result := audittest.Run(t, "", dir, filepath.Join(dir, "out/2001"), filepath.Join(dir, "static"))
	audittest.Holds(t, result.Records, fx.want[:2], 0)
}

func TestAFolderWithASeriesIsNotSearched(t *testing.T) {
	fx := usualFixture()
	fx.files["old/"+outputName] = doubled(fx.Output, "thetao")
	result := audittest.Run(t, "", fx.write(t))
	audittest.Holds(t, result.Records, fx.want, 0)
	audittest.Warned(t, result.Warnings, "the files in .*old are left out, as .* has a series of its own")
}

func TestOnlyTheNewestVersionOfADataSetIsRead(t *testing.T) {
	a := newArchive()
	a.thetao.Set("mip_era", "CMIP6")
	a.files = map[string]*file{
		"Omon/thetao/gn/v20190101/" + thetaoName: doubled(a.thetao, "thetao"),
		"Omon/thetao/gn/v20200101/" + thetaoName: a.thetao,
		"Omon/thetao/gn/files/d1/" + thetaoName:  doubled(a.thetao, "thetao"),
		"Ofx/areacello/v20180101/" + areasName:   a.areas,
	}
	dir, want := a.write(t), testfiles.Integrals{Volume: a.volume, Heat: a.heat}
	audittest.Holds(t, audittest.Run(t, "", dir).Records, []testfiles.Integrals{want, want}, 1e-13)
	must(t, os.Mkdir(filepath.Join(dir, "Omon/thetao/gn/v20210101"), 0o777))
	audittest.Holds(t, audittest.Run(t, "", dir).Records, []testfiles.Integrals{want, want}, 1e-13)
	wantSkipped(t, audittest.Inspect(t, "", dir), "v20190101", "an older version")
}

func TestTheUserOfAnArchiveIsNotAskedForANamelist(t *testing.T) {
	a := heatedArchive("ocean: NEMO3.6, for CMIP")
	a.thetao.Set("mip_era", "CMIP6").Var("thetao").Set("online_operation", "instant")
	check, _, err := checkAndRun(t, "", a.write(t))
	must(t, err)
	var advice string
	for _, q := range check.Quantities {
		for _, gap := range q.Missing {
			advice += gap.Why + ": " + gap.Remedy + "\n"
		}
	}
	if strings.Contains(advice, "namelist") || strings.Contains(advice, "xios") || !strings.Contains(advice, "wfo") {
		t.Errorf("the advice is:\n%s", advice)
	}
}
