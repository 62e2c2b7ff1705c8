package nemo

import (
	"context"
	"errors"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestSeriesListTheirDatesAndSteps(t *testing.T) {
	series := open(t, testfiles.Path(fullRun)).Series()
	if len(series) != 3 {
		t.Fatalf("the series are %v", series)
	}
	restarts := Series{
		Name: "restart", Sampling: Restart, Calendar: "noleap",
		Records: []Record{{Time: "0001-01-01T12:00:00", Step: 24}, {Time: "0001-01-02T00:00:00", Step: 48}},
	}
	if !reflect.DeepEqual(series[0], restarts) {
		t.Errorf("got %v, want %v", series[0], restarts)
	}
	if s := series[1]; s.Sampling != Snapshot || s.Records[2] != (Record{Time: "0001-01-01T18:00:00", Step: 36}) {
		t.Errorf("the snapshots are %v", s)
	}
	mean := Record{
		Time: "0001-01-01T09:00:00", PeriodStart: "0001-01-01T06:00:00", PeriodEnd: "0001-01-01T12:00:00", Step: NoStep,
	}
	if s := series[2]; s.Name != "6h_grid_T" || s.Records[1] != mean {
		t.Errorf("the means are %v", s)
	}
	if s := open(t, testfiles.Path(ioipslRun)).Series()[1]; s.Sampling != WeightedMean {
		t.Errorf("the weighted means are %v", s)
	}
}

// errorsOfReading returns the error of each way to read a run's first restart.
func errorsOfReading(ctx context.Context, run *Run) []error {
	_, meshErr := run.ReadMesh(ctx, "restart")
	_, stateErr := run.ReadState(ctx, "restart", 0)
	_, budgetErr := run.ReadBudget(ctx, "restart", 0)
	return []error{meshErr, stateErr, budgetErr}
}

func TestWhatIsNotThereIsAnError(t *testing.T) {
	run := open(t, testfiles.Path(fullRun))
	for _, c := range []struct {
		series  string
		record  int
		message string
	}{
		{"restart", 2, "no record 2; choose from 0 to 1"},
		{"restart", -1, "no record -1"},
		{"icemod", 0, "choose among restart, 6h_budget_T, 6h_grid_T"},
		{"6h", 0, "choose among 6h_budget_T, 6h_grid_T"},
		{"", 0, "several series"},
	} {
		_, err := run.ReadState(t.Context(), c.series, c.record)
		expectError(t, err, c.message)
		_, err = run.ReadBudget(t.Context(), c.series, c.record)
		expectError(t, err, c.message)
	}
	_, err := run.ReadBudget(t.Context(), "budget_T", 0)
	expectError(t, err, snapshots, "has no budget")

	meshAlone := open(t, testfiles.CopyRun(t, fullRun, "mesh_mask.nc"))
	if series := meshAlone.Series(); len(series) > 0 {
		t.Errorf("a mesh has the series %v", series)
	}
	for _, err := range errorsOfReading(t.Context(), meshAlone) {
		expectError(t, err, "found no", "restart")
	}

	for _, paths := range [][]string{nil, {t.TempDir()}, {filepath.Join(t.TempDir(), "missing.nc")}} {
		if _, err := Open(t.Context(), paths, Options{}); err == nil {
			t.Errorf("%q opens", paths)
		}
	}
}

func TestAnUnknownSeriesIsAnsweredOnlyWithThoseThatCanBeRead(t *testing.T) {
	run := open(t, testfiles.Path("mom6/nonbous"))
	var names []string
	for _, s := range run.Series() {
		names = append(names, s.Name)
	}
	if len(names) == len(run.run.Series) {
		t.Fatal("the run has no series of the model's own totals")
	}
	_, err := run.ReadState(t.Context(), "nothing", 0)
	if want := "choose among " + strings.Join(names, ", "); err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got the error %v, want one that ends in %q", err, want)
	}
}

func TestReadingAfterCloseIsAnError(t *testing.T) {
	run := open(t, testfiles.Path(fullRun))
	run.Close()
	for _, err := range errorsOfReading(t.Context(), run) {
		expectError(t, err, "has been closed")
	}
	if len(run.Series()) != 3 {
		t.Errorf("the series are %v", run.Series())
	}
}

func TestReadingCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, err := range errorsOfReading(ctx, open(t, testfiles.Path(fullRun))) {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("the error is %v", err)
		}
	}
}

func TestFieldsThatDoNotFitTheMemoryAreRefused(t *testing.T) {
	run := open(t, testfiles.Path(fullRun))
	account := run.run.Memory
	room := account.Room()
	must(t, errors.Join(errorsOfReading(t.Context(), run)...))
	if account.Room() != room {
		t.Errorf("reading has kept %d bytes reserved", room-account.Room())
	}
	const oneField = 24 * 16 * 7 * 8 // [bytes]
	must(t, account.Reserve(room-oneField))
	for _, err := range errorsOfReading(t.Context(), run) {
		expectError(t, err, "reading whole fields on its grid of 24x16x7 needs about", "give the job more")
	}
}

func TestTheArraysBelongToTheCaller(t *testing.T) {
	run := open(t, testfiles.Path(fullRun))
	mesh, state := readMesh(t, run), readState(t, run, "restart", 0)
	for _, values := range [][]float64{mesh.Area.Data, mesh.Lon.Data, mesh.Thickness.Data, state.SSH.Data} {
		clear(values)
	}
	for _, levels := range [][]uint8{mesh.Wet.Packed(0), mesh.Interior.Packed(0), state.Wet.Packed(0)} {
		clear(levels)
	}
	untouched := open(t, testfiles.Path(fullRun))
	if !reflect.DeepEqual(readMesh(t, run), readMesh(t, untouched)) {
		t.Error("a change to one mesh shows in the next")
	}
	if !reflect.DeepEqual(readState(t, run, "restart", 0), readState(t, untouched, "restart", 0)) {
		t.Error("a change to some arrays shows in the next state")
	}
}
