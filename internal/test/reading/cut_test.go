package reading_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// The archive gains 0.2 W m-2, which fails. A part of it misses far more than that, and only because it is a part.
func TestAPartOfAnOceanDoesNotFail(t *testing.T) {
	const settings = "processes: {runoff: false, geothermal: true}\nrho0: 1026\ncp: 3991.86795711963\n"
	const nco = "Mon Jan  1 00:00:00 2024: ncks -O -d %s in.nc out.nc"
	for name, c := range map[string]struct {
		dim        string
		first, end int
		history    string
		numbered   bool
		sign       string // "" if the verdict is to stand
	}{
		"whole":                 {dim: "lev", end: 6},
		"whole, but for times":  {dim: "lev", end: 6, history: fmt.Sprintf(nco, "time,0,119")},
		"the deep levels":       {dim: "lev", first: 2, end: 6, sign: "its first level lies deep"},
		"the top levels by NCO": {dim: "lev", end: 1, history: fmt.Sprintf(nco, "lev,0,0"), sign: "NCO has cut lev"},
		"some rows by CDO": {
			dim: "j", first: 3, end: 8, history: "cdo selindexbox,1,8,4,8 a b", sign: "selindexbox",
		},
		"numbered rows": {dim: "j", first: 3, end: 8, numbered: true, sign: "the numbers along j"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for _, path := range testfiles.Glob(t, testfiles.Path("long/cmip"), "*/*/*/*/historical/*/*/*/gn/*/*.nc") {
				f := testfiles.Load(t, path).Set("history", c.history)
				if c.numbered {
					f.Add("j", dims{{Name: "j", Len: 8}}, 1, 2, 3, 4, 5, 6, 7, 8)
				}
				f.Slice(c.dim, c.first, c.end).Save(t, filepath.Join(dir, filepath.Base(path)))
			}
			check, _, err := checkAndRun(t, settings, dir)
			must(t, err)
			want, heat := hsb.Undecided, check.Quantities[0]
			if c.sign == "" {
				want = hsb.Fail
			}
			if check.Verdict != want || !strings.Contains(fmt.Sprint(heat.Missing), c.sign) {
				t.Errorf("the verdict is %v, with %v; want %v and %q", check.Verdict, heat.Missing, want, c.sign)
			}
		})
	}
}
