package assemble

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/mpp"
)

func TestEachFileIsReadOnceHoweverItIsReached(t *testing.T) {
	files := oneFile("")
	files[".hidden.nc"] = pondFile("warmth", 7)
	files["saved.nc"] = pondFile("warmth", 8).Set("source", output.ResultMark+" 1.0")
	dir := files.save(t)
	testfiles.Write(t, filepath.Join(dir, "notes.txt"), "some text")
	for link, target := range map[string]string{"same.nc": "p_1d.nc", "dangling.nc": "gone.nc"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	run := open(t, pond(), "", dir, filepath.Join(dir, "[pn]*"), filepath.Join(dir, "p_1d.nc"))
	wantEqual(t, "files", listOf(run.Files, filepath.Base), "p_1d.nc")
	wantWarning(t, run, "dangling.nc is a link to nothing")
}

func TestOnlyLikelyMeshesAreOpenedBesideANamedFile(t *testing.T) {
	files := oneFile("")
	files["basin.nc"], files["p_5d.nc"] = pondFile("height", 1), pondFile("warmth", 5)
	m := pond()
	m.Detect = func(in *Input) bool {
		wantEqual(t, "beside", listOf(in.Beside, func(d *Dataset) string { return d.Name }), "basin")
		return true
	}
	wantEqual(t, "series", seriesNames(open(t, m, "", filepath.Join(files.save(t), "p_1d.nc"))), "1d")
}

func TestOneTileOfANamedMeshStandsForAll(t *testing.T) {
	m := pond()
	m.Detect = func(in *Input) bool { return len(in.NamedMesh) == 1 && len(in.NamedMesh[0].Paths) == 2 }
	open(t, m, "mesh: "+filepath.Join(twoTiles().save(t), "p_1d_0001.nc"), oneFile("").save(t))
}

func TestAnUnreadableFileIsLeftOutOnlyIfItIsNotWanted(t *testing.T) {
	dir := oneFile("").save(t)
	testfiles.Write(t, filepath.Join(dir, "crash.nc"), "half a file")
	wantWarning(t, open(t, pond(), "", dir), "left out, as it cannot be read")
	testfiles.Write(t, filepath.Join(dir, "p_5d.nc"), "half a file")
	wantRefusal(t, pond(), "", dir, "p_5d.nc")
	open(t, pond(), "from: 1d", dir)
}

func TestAPathWithNoRunIsRefused(t *testing.T) {
	wantRefusal(t, pond(), "", t.TempDir(), "there is no NetCDF file (*.nc) there")
	wantRefusal(t, pond(), "", filepath.Join(t.TempDir(), "absent"), "give a run directory")
	wantRefusal(t, pond(), "", folder{"p.nc": pondFile("heating", 1)}.save(t), "p.nc: no 3-D temperature or salinity")
}

func TestOpeningStopsWhenItIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Open(ctx, []string{oneFile("").save(t)}, optionsFor(t, "", pond()))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

func TestAllRanksFailUnlessTheySeeOneRun(t *testing.T) {
	dir := oneFile("").save(t)
	for _, c := range []struct {
		settings, path, phrase string // of the second rank
		model                  *Model
	}{
		{settings: "threads: 1", path: dir, model: pond()},
		{settings: "rho0: 1030", path: dir, model: pond(), phrase: "do not see the settings alike"},
		{path: dir, model: pondWithLog(), phrase: "do not see the parameter files alike"},
		{path: oneFile("height").save(t), model: pond(), phrase: "p_1d.nc alike"},
		{path: t.TempDir(), model: pond(), phrase: "there is no NetCDF file"},
	} {
		options := []Options{optionsFor(t, "", pond()), optionsFor(t, c.settings, c.model)}
		paths := []string{dir, c.path}
		err := mpp.Run(2, func(comm mpp.Comm) error {
			rank := comm.Rank()
			options[rank].Comm = comm
			run, err := Open(t.Context(), paths[rank:rank+1], options[rank])
			if err == nil {
				run.Close()
			}
			if (err == nil) != (c.phrase == "") || err != nil && !strings.Contains(err.Error(), c.phrase) {
				t.Errorf("rank %d has the error %v, want %q", rank, err, c.phrase)
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}
