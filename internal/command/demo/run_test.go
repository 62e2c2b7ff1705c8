package demo

import (
	"bytes"
	"context"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
)

func smallOptions() Options {
	return Options{
		Size: domain.Grid{Nx: 21, Ny: 14, Nz: 5}, Records: 3, Steps: 2,
		Files: All, Storage: Storage{Chunks: ByLevel, Tiles: domain.Layout{Ni: 1, Nj: 1}},
	}
}

func writeRun(t *testing.T, o Options) *Summary {
	t.Helper()
	return must(Run(t.Context(), t.TempDir(), o))(t)
}

// checkAndLocate checks a run, with no warning, and locates its leaks.
func checkAndLocate(t *testing.T, s *Summary) (*audit.Check, *audit.Location) {
	t.Helper()
	a := must(audittest.Open(t, "", s.Directory))(t)
	check := must(a.Check(t.Context()))(t)
	location := must(a.Locate(t.Context(), nil))(t)
	if warnings := a.Warnings(); len(warnings) > 0 {
		t.Errorf("warnings: %q", warnings)
	}
	return check, location
}

func TestARunOfAnySizePassesInEverySeriesAndColumn(t *testing.T) {
	for n, g := range sizes {
		o := smallOptions()
		o.Size = g
		if n == 0 {
			o.Steps = 130 // The run goes on into a second year.
		}
		s := writeRun(t, o)
		check, location := checkAndLocate(t, s)
		allPass := s.Verdict == hsb.Pass && check.Verdict == hsb.Pass && location.Verdict == hsb.Pass
		if !allPass || len(check.Series) != 2 {
			t.Errorf("%v: embedded %s, check %s of %d series, locate %s",
				g, s.Verdict, check.Verdict, len(check.Series), location.Verdict)
		}
		for _, series := range check.Series {
			for quantity, verdict := range series.Verdicts {
				if verdict != hsb.Pass {
					t.Errorf("%v: %s of %s: %s", g, quantity, series.Name, verdict)
				}
			}
		}
	}
}

func TestLocateFindsJustThePlantedLeak(t *testing.T) {
	for _, g := range sizes {
		o := smallOptions()
		o.Size = g
		o.Leak = true
		o.Records = 4
		s := writeRun(t, o)
		check, location := checkAndLocate(t, s)
		if s.Verdict != hsb.Fail || check.Verdict != hsb.Fail || len(location.Leaks) != 1 {
			t.Fatalf("%v: embedded %s, check %s, locate %+v", g, s.Verdict, check.Verdict, location)
		}
		leak := location.Leaks[0]
		found := [2]int{*leak.StartStep, *leak.EndStep}
		planted := [2]int{s.Leak.StartStep, s.Leak.EndStep}
		if want := [2]int{4, 6}; leak.Quantity != "heat" || found != want || planted != want {
			t.Errorf("%v: %s between steps %v, but planted %+v", g, leak.Quantity, found, s.Leak)
		}
		var columns []Column
		for _, c := range leak.Columns {
			columns = append(columns, Column{c.I, c.J})
			if !(math.Abs(c.Residual-LeakFlux) <= 1e-8) {
				t.Errorf("%v: column %d, %d gains %v W/m2", g, c.I, c.J, c.Residual)
			}
		}
		if !slices.Equal(columns, s.Leak.Columns) {
			t.Errorf("%v: found %v, but planted %v", g, columns, s.Leak.Columns)
		}
	}
}

func TestTheFilesGiveTheEmbeddedBudget(t *testing.T) {
	o := smallOptions()
	o.Leak = true
	s := writeRun(t, o)
	records := audittest.Run(t, "", s.Directory).Records
	restart, last := records[0], records[len(records)-1]
	for _, name := range []string{"bgfrcvol", "bgfrctem", "bgfrchfx", "bgfrcsal", "bgtemper", "bgheatco", "bgheatfx"} {
		if got := restart.Values[name]; !(math.Abs(got/s.Drift[name]-1) < 1e-9) {
			t.Errorf("%s is %v in the restart, but %v in the model", name, got, s.Drift[name])
		}
	}
	for _, key := range []string{audit.KeyHeat, audit.KeySalt, audit.KeyVolume, audit.KeyStep} {
		if restart.Values[key] != last.Values[key] || restart.Time != last.Time {
			t.Errorf("%s is %v at %s in the restart, but %v at %s in the stream",
				key, restart.Values[key], restart.Time, last.Values[key], last.Time)
		}
	}
}

func TestFilesIgnoreThreadsAndBackend(t *testing.T) {
	o := smallOptions()
	o.Size = domain.Grid{Nx: 91, Ny: 50, Nz: 4}
	o.Chunks = Classic
	o.Threads = 1
	one := writeRun(t, o)
	o.Threads = 5
	o.Backend = hsb.Go
	many := writeRun(t, o)
	for _, entry := range must(os.ReadDir(one.Directory))(t) {
		read := func(s *Summary) []byte { return must(os.ReadFile(filepath.Join(s.Directory, entry.Name())))(t) }
		if !bytes.Equal(read(one), read(many)) {
			t.Errorf("%s differs", entry.Name())
		}
	}
	one.Directory = many.Directory
	if !reflect.DeepEqual(one, many) {
		t.Errorf("%+v, but %+v", one, many)
	}
}

func TestResultsIgnoreStorage(t *testing.T) {
	o := smallOptions()
	want := audittest.Run(t, "", writeRun(t, o).Directory).Records
	for _, storage := range []Storage{
		{Chunks: Classic, Tiles: domain.Layout{Ni: 2, Nj: 1}},
		{Chunks: ByRecord, Deflate: 1, Tiles: o.Tiles},
		{Chunks: ByLibrary, Deflate: 4, Tiles: domain.Layout{Ni: 2, Nj: 3}},
	} {
		o.Storage = storage
		s := writeRun(t, o)
		audittest.Same(t, audittest.Run(t, "", s.Directory).Records, want)
		if _, location := checkAndLocate(t, s); location.Verdict != hsb.Pass {
			t.Errorf("%+v: locate gives %s", o.Storage, location.Verdict)
		}
	}
}

func TestLargeFieldsAreWrittenALevelAtATime(t *testing.T) {
	o := smallOptions()
	o.Size = domain.Grid{Nx: 260, Ny: 203, Nz: 20}
	o.Records = 1
	o.Steps = 1
	o.Files = Contents
	ocean := must(NewOcean(t.Context(), o.Size, 2))(t)
	_, ledger := advance(t, ocean, 1, func(step int) StepFactors { return NewStepFactors(step, false) })
	got := audittest.Run(t, "", writeRun(t, o).Directory).Records[0].Values[audit.KeyHeat]
	if got != ledger.Joules(ledger.Now.Heat) {
		t.Errorf("the files hold %v J, but the model %v", got, ledger.Joules(ledger.Now.Heat))
	}
}

func TestAnInterruptOrErrorLeavesNothing(t *testing.T) {
	for want, backend := range map[string]hsb.Backend{"context canceled": hsb.Auto, "no back end": "abacus"} {
		for _, dir := range []string{".", "new/deeper"} {
			ctx, cancel := context.WithCancel(t.Context())
			root := t.TempDir()
			o := smallOptions()
			o.Progress = func(_ string, done float64) {
				if done > 0.6 {
					cancel()
				}
			}
			o.Backend = backend
			_, err := Run(ctx, filepath.Join(root, dir), o)
			if left := must(os.ReadDir(root))(t); err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
				t.Errorf("%s: got %v, want %v; left %v", dir, err, want, left)
			}
			cancel()
		}
	}
}
