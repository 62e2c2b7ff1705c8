package reading_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/io/result"
)

func wantSkipped(t *testing.T, found *audit.Inspection, name, reason string) {
	t.Helper()
	isIt := func(c audit.Choice) bool { return strings.Contains(c.What, name) && strings.Contains(c.How, reason) }
	if !slices.ContainsFunc(found.Skipped, isIt) {
		t.Errorf("skipped %v; want %s, with %q", found.Skipped, name, reason)
	}
}

// climatology has twelve months of salinity with no time axis, on a grid that is not the run's.
func climatology() *file {
	f := testfiles.New()
	shape := dims{{Name: "time_counter", Len: 12}, {Name: "z", Len: 3}, {Name: "y", Len: 4}, {Name: "x", Len: 5}}
	f.Add("vosaline", shape, 35)
	return f
}

func TestInputFilesCostNoPass(t *testing.T) {
	for name, reason := range map[string]string{
		"sali_ref_clim_monthly.nc":   "NEMO reads a file of that name",
		"data_1m_salinity_nomask.nc": "NEMO reads a file of that name",
		"rim_1d_y2001m01.nc":         "the namelist has it",
		"woa_1m_salt.nc":             "its name is that of an input",
		"amm12_bdyT_tra.nc":          "its name is that of an input",
		"east_1d_y2001m01.nc":        "not the size of the mesh",
		"salt.nc":                    "nothing shows that NEMO wrote it",
	} {
		t.Run(name, func(t *testing.T) {
			dir := copyStreamOf(t, closedRun)
			putFirst(t, dir, "&nambdy_dta bn_sal = 'in/rim_1d', 24, 'vosaline' /")
			climatology().Save(t, filepath.Join(dir, name))
			wantVerdicts(t, "ppp", "", "", dir)
			wantVerdicts(t, "ppp", "", "", testfiles.Glob(t, dir, "*")...)
			wantSkipped(t, audittest.Inspect(t, "", dir), name, reason)
		})
	}
}

func TestAnInputThatTheUserNamesAloneIsRead(t *testing.T) {
	fx := usualFixture()
	const name = "sali_ref_clim_monthly.nc"
	fx.files[name] = fx.Output
	dir := fx.write(t)
	path := filepath.Join(dir, name)
	for _, paths := range [][]string{{path}, {path, filepath.Join(dir, meshName)}} {
		audittest.Holds(t, audittest.Run(t, "", paths...).Records, fx.want, 0)
	}
}

func TestOnlyAnInputMayBeUnreadable(t *testing.T) {
	dir := copyStreamOf(t, closedRun)
	putFirst(t, dir, "&namsbc_blk sn_wndi = 'u_10', 6, 'U' /")
	testfiles.Write(t, filepath.Join(dir, "u_10_y2001.nc"), "half a file")
	wantSkipped(t, audittest.Inspect(t, "", dir), "u_10", "cannot be read")
	testfiles.Write(t, filepath.Join(dir, "v_10_y2001.nc"), "half a file")
	audittest.Refused(t, "v_10_y2001.nc", "", dir)
}

func TestASavedResultIsNamedForWhatItIs(t *testing.T) {
	for _, name := range []string{"saved.nc", "saved.json", "saved.csv"} {
		t.Run(name, func(t *testing.T) {
			dir := usualFixture().write(t)
			first, path := audittest.Run(t, "", dir), filepath.Join(dir, name)
			must(t, result.Save(path, first))
			second := audittest.Run(t, "", dir)
			audittest.Same(t, second.Records, first.Records)
			audittest.Warned(t, second.Warnings)
			wantSkipped(t, audittest.Inspect(t, "", dir), name, "a result that hsbdiag saved")

			const message = "is a result that hsbdiag saved.* only compare takes one"
			audittest.Refused(t, message, "", path)
			audittest.Warned(t, audittest.Run(t, "", dir, path).Warnings, message)
		})
	}
}
