package reading_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// A toolCase is an edit of a real run that conserves, and what must come of it.
type toolCase struct {
	name string
	// script is run by the shell, in which $T is the stream. It leaves the edited stream in place of that.
	script string
	// hours holds the time of each record since the start of the run, or the middle of its period. If it is nil,
	// the records are the run's own four.
	hours []int
	// undecided is a pattern for the cause, if the verdict is to be undecided.
	undecided string
	refusal   string
}

// runToolCases edits a stream of full_T_nomelt, which has a record every six hours for a day.
func runToolCases(t *testing.T, stream string, areMeans bool, cases []toolCase) {
	for _, c := range cases {
		t.Run(stream+" "+c.name, func(t *testing.T) {
			t.Parallel()
			dir := testfiles.CopyRun(t, "nemo-5.0/full_T_nomelt", "mesh_mask.nc", "namelist_cfg", "*"+stream+".nc")
			name := filepath.Base(testfiles.Glob(t, dir, "*"+stream+".nc")[0])
			command := exec.CommandContext(t.Context(), "sh", "-ec", "T="+name+"; "+c.script)
			command.Dir = dir
			if printed, err := command.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, printed)
			}
			if c.refusal != "" {
				audittest.Refused(t, c.refusal, rk3, dir)
				return
			}
			check, result, err := checkAndRun(t, rk3, dir)
			must(t, err)
			c.wantVerdict(t, check)
			c.wantTimes(t, result.Records, areMeans)
		})
	}
}

func (c toolCase) wantVerdict(t *testing.T, check *audit.Check) {
	t.Helper()
	want, causes := hsb.Pass, fmt.Sprint(check.Quantities[0].Missing, check.Warnings)
	if c.undecided != "" {
		want = hsb.Undecided
	}
	if check.Verdict != want || !regexp.MustCompile(c.undecided).MatchString(causes) {
		t.Errorf("the verdict is %v, with %s; want %v and %q", check.Verdict, causes, want, c.undecided)
	}
}

func (c toolCase) wantTimes(t *testing.T, records []audit.Record, areMeans bool) {
	t.Helper()
	hours := c.hours
	if hours == nil && areMeans {
		hours = []int{3, 9, 15, 21}
	} else if hours == nil {
		hours = []int{6, 12, 18, 24}
	}
	var got, want []string
	for _, hour := range hours {
		want = append(want, fmt.Sprintf("0001-01-%02dT%02d:00:00", 1+hour/24, hour%24))
	}
	for _, record := range records {
		got = append(got, record.Time)
		if isMean := record.PeriodEnd != ""; c.hours == nil && isMean != areMeans {
			t.Errorf("the record of %s ends its period at %q", record.Time, record.PeriodEnd)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the times are %v, want %v", got, want)
	}
}

// runOnBothStreams tries edits that lose nothing on the snapshots, which pass, and on the weighted means.
func runOnBothStreams(t *testing.T, cases []toolCase) {
	runToolCases(t, "budget_T", false, cases)
	ofMeans := slices.Clone(cases)
	for n := range ofMeans {
		ofMeans[n].undecided = "the states are time means"
	}
	runToolCases(t, "grid_T", true, ofMeans)
}

func skipWithout(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program + " is not installed; run scripts/install peers")
		}
	}
}

const (
	inHalves       = "ncks -d time_counter,0,1 $T a; ncks -d time_counter,2, $T b; "
	meanOfSnapshot = "averaged snapshots"
)

// eachTime returns an ncap2 script that sets each time coordinate, and its bounds, to a formula of itself.
func eachTime(formula string) (script string) {
	for _, name := range []string{"time_counter", "time_instant", "time_centered"} {
		for _, variable := range []string{name, name + "_bounds"} {
			script += variable + "=" + strings.ReplaceAll(formula, "@", variable) + ";"
		}
	}
	return "'" + script + "'"
}

func TestTimesSurviveNCO(t *testing.T) {
	skipWithout(t, "ncks")
	const laterOrigin = `ncatted -a 'units,^time_[a-z]*$,m,c,seconds since 1900-01-11' b; `
	runOnBothStreams(t, []toolCase{
		{name: "ncrcat", script: inHalves + "ncrcat -O a b $T"},
		{name: "ncrcat without a history", script: inHalves + "ncrcat -h -O a b $T"},
		{
			name:   "ncrcat of two origins",
			script: inHalves + "ncap2 -O -s " + eachTime("@-864000") + " b b; " + laterOrigin + "ncrcat -O a b $T",
		},
		{name: "only time_counter", script: "ncks -O -C -x -v '^time_(inst|cent).*' $T $T"},
		{name: "no bounds", script: "ncks -O -C -x -v '^time.*bounds' $T $T"},
		{name: "only bare time_counter", script: "ncks -O -C -x -v '^time_(inst|cent|counter_b).*' $T $T"},
		{name: "backward", script: "ncpdq -O -a -time_counter $T $T"},
		{name: "float32", script: "ncap2 -O -s " + eachTime("float(@)") + " $T $T"},
		{name: "widened float32", script: "ncap2 -O -s " + eachTime("double(float(@))") + " $T $T"},
	})
	runToolCases(t, "budget_T", false, []toolCase{
		{name: "the last three", script: "ncks -O -d time_counter,1, $T $T", hours: []int{12, 18, 24}},
		{
			name: "every second", script: "ncks -O -d time_counter,0,,2 $T $T",
			hours: []int{6, 18}, undecided: "do not cover",
		},
		{
			name: "ncra", script: "ncra -O --mro -d time_counter,,,2,2 $T $T",
			hours: []int{9, 21}, undecided: meanOfSnapshot,
		},
		{name: "ncwa", script: "ncwa -O -a time_counter $T $T", hours: []int{15}, undecided: meanOfSnapshot},
		{
			name: "ncecat", script: "ncks -d time_counter,0 $T a; ncks -d time_counter,1 $T b; ncecat -O a b $T",
			refusal: "time coordinate|dimension",
		},
	})
	runToolCases(t, "grid_T", true, []toolCase{
		{name: "ncra", script: "ncra -O $T $T", hours: []int{12}, undecided: "ncra has averaged the time bounds"},
	})
}

func TestTimesSurviveCDO(t *testing.T) {
	skipWithout(t, "cdo")
	cdo := func(operators string) string { return "cdo -s " + operators + " $T out; mv out $T" }
	runOnBothStreams(t, []toolCase{
		{name: "copy", script: cdo("copy")},
		{name: "mergetime", script: "cdo seltimestep,1,2 $T a; cdo seltimestep,3,4 $T b; cdo -O mergetime b a $T"},
		{name: "splitsel", script: "cdo -s splitsel,2 $T part; rm $T"},
		{name: "splitname", script: "cdo -s splitname $T only_; rm $T"},
		{name: "setreftime", script: cdo("setreftime,0001-01-01,00:00:00,days")},
		{name: "setcalendar", script: cdo("setcalendar,360_day")},
		{name: "settaxis", script: cdo("settaxis,0001-01-01,06:00:00,6hour")},
		{name: "absolute days", script: "cdo -s settunits,days $T a; cdo -s -a copy a $T"},
	})
	runToolCases(t, "budget_T", false, []toolCase{
		{name: "shifttime", script: cdo("shifttime,1day"), hours: []int{30, 36, 42, 48}},
		{name: "timselmean", script: cdo("timselmean,2"), hours: []int{6, 18}, undecided: meanOfSnapshot},
		{name: "monmean", script: cdo("monmean"), hours: []int{12}, undecided: meanOfSnapshot},
		{
			name: "settaxis with a wrong step", script: cdo("settaxis,0001-01-01,01:00:00,1hour"),
			hours: []int{1, 2, 3, 4}, undecided: "are not 6 h apart",
		},
	})
	runToolCases(t, "grid_T", true, []toolCase{
		{name: "timselmax", script: cdo("timselmax,2"), hours: []int{6, 18}, undecided: "cdo timselmax"},
	})
}

func TestTimesSurviveXarray(t *testing.T) {
	python := testfiles.Python(t)
	xarray := func(code string) string {
		return fmt.Sprintf(`%s -W ignore -c "import xarray; d = xarray.open_dataset('$T'); %s; d.to_netcdf('out')"; `+
			"mv out $T", python, code)
	}
	encode := func(encoding string) string {
		return xarray("[d[v].encoding.update(" + encoding + ") for v in d.variables if v.startswith('time')]")
	}
	const (
		forget       = "[v.encoding.clear() for v in d.variables.values()]"
		forgetBounds = "[v.attrs.pop('bounds', 0) for v in d.variables.values()]"
	)
	runOnBothStreams(t, []toolCase{
		{name: "no encoding", script: xarray(forget)},
		{name: "no bounds attribute", script: xarray(forget + "; " + forgetBounds)},
	})
	runToolCases(t, "budget_T", false, []toolCase{
		{name: "microseconds", script: encode("units='microseconds since 0001-01-01', dtype='i8'")},
		{name: "whole days", script: encode("units='days since 0001-01-01', dtype='i4'"), refusal: "steps of 1 d"},
		{name: "arithmetic", script: xarray("d['toce'] = d.toce + 0; d.toce.attrs = {}"), undecided: "whether toce is"},
		{name: "one record", script: xarray("d = d.isel(time_counter=1)"), hours: []int{12}, undecided: "one record"},
		{
			name: "resample", script: xarray("d = d.resample(time_counter='720min').mean(keep_attrs=True)"),
			hours: []int{0, 12}, undecided: "a tool may have averaged them",
		},
	})
}
