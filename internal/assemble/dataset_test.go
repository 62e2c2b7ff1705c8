package assemble

import (
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// twoTiles has a western and an eastern half. The temperature of a cell is its index.
func twoTiles() folder {
	whole := pondFile("warmth brine", 1)
	whole.Add("step", nil, 7)
	for n := range whole.Var("warmth").Values {
		whole.Var("warmth").Values[n] = float64(n)
	}
	return folder{
		"p_1d_0000.nc": whole.Slice("x", 0, 2).Set("tile", 0, 2, 0),
		"p_1d_0001.nc": whole.Slice("x", 2, 4).Set("tile", 1, 2, 2),
	}
}

func TestTilesAreReadAsOneField(t *testing.T) {
	run := open(t, pond(), "", twoTiles().save(t))
	s := run.Series[0]
	wantEqual(t, "files", len(s.Files), 2)
	plane, err := field.ReadPlane(run.NewReader(), tracerOf(s, 0, ocean.Heat), pondGrid)
	if err != nil {
		t.Fatal(err)
	}
	for c, x := range plane.Data {
		wantEqual(t, "temperature", x, float64(c))
	}
}

func TestTilesThatMakeNoWholeAreRefused(t *testing.T) {
	const west, east = "p_1d_0000.nc", "p_1d_0001.nc"
	for phrase, spoil := range map[string]func(folder){
		"rank 0 (p_1d_0000.nc) is missing": func(f folder) { delete(f, west) },
		"rank 1 (p_1d_0001.nc) is missing": func(f folder) { delete(f, east) },
		"both claim to be rank 0":          func(f folder) { f[east].Set("tile", 0, 2, 2) },
		"from another decomposition":       func(f folder) { f[east].Set("tile", 1, 3, 2) },
		"variable step differs":            func(f folder) { f[east].Add("step", nil, 8) },
		west + ": variable brine is miss":  func(f folder) { f[west].Drop("brine") },
		east + ": variable brine is miss":  func(f folder) { f[east].Drop("brine") },
		"no file holds the wet column i=4": func(f folder) { f[east] = f[east].Slice("x", 0, 1) },
	} {
		files := twoTiles()
		spoil(files)
		wantRefusal(t, pond(), "", files.save(t), phrase)
	}
}

func TestBrokenTilesDoNotHarmAnotherSeries(t *testing.T) {
	files := twoTiles()
	delete(files, "p_1d_0001.nc")
	files["p_5d.nc"] = pondFile("warmth brine", 5)
	wantEqual(t, "series", seriesNames(open(t, pond(), "from: 5d", files.save(t))), "5d")
}
