package nemo

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

var (
	restartFileName = regexp.MustCompile(`restart(_oce|_out)?(_\d+)?\.nc`)
	// numberedRestart matches EXPERIMENT_STEP_restart.
	numberedRestart = regexp.MustCompile(`^(.*)_\d{8,}_restart`)
)

// isRestart reports whether a dataset is a restart of the ocean, even one that is half written.
func isRestart(d *assemble.Dataset) bool {
	return d.Vars["tn"] != nil || d.Vars["sn"] != nil ||
		d.Lists["kt"] != nil && (d.Vars["sshn"] != nil || d.Marks[hasEarlierTimeLevel])
}

// groupRestarts makes a stream of the restarts of each experiment, and of each nest.
func groupRestarts(in *assemble.Input, sets []*assemble.Dataset) []*assemble.Stream {
	streams := assemble.GroupByName(sets, func(d *assemble.Dataset) assemble.StreamName {
		experiment := cmp.Or(experimentOf(d), strings.TrimSuffix(d.Nest, "_"))
		return assemble.StreamName{Experiment: experiment, Kind: "restart"}
	})
	// A plain restart.nc belongs with the numbered restarts, if those are of one run.
	if len(streams) == 2 {
		a, b := streams[0], streams[1]
		if (a.Experiment == "" || b.Experiment == "") && a.Sets[0].Nest == b.Sets[0].Nest {
			a.Absorb(b)
			streams = streams[:1]
		}
	}
	for _, stream := range streams {
		stream.Read = func(s *assemble.Stream) (*ocean.Series, error) { return readRestarts(in, s) }
	}
	return streams
}

// A restartReader makes a series of a stream of restarts.
type restartReader struct {
	in     *assemble.Input
	series *ocean.Series
	setOf  map[*ocean.State]*assemble.Dataset
}

func readRestarts(in *assemble.Input, stream *assemble.Stream) (*ocean.Series, error) {
	series := ocean.NewSeries(stream.SeriesName, in.Run.Quantities)
	series.Sampling = ocean.Restart
	series.Dated = true
	series.StepSeconds = in.Setup.TimeStep.Value
	r := &restartReader{in: in, series: series, setOf: map[*ocean.State]*assemble.Dataset{}}
	if err := r.makeStates(stream.Sets); err != nil {
		return nil, err
	}
	first := series.States[0]
	m, err := readMesh(in, &assemble.SeriesSample{Stream: stream, Set: r.setOf[first], First: first, Last: first})
	if err != nil {
		return nil, err
	}
	series.Mesh = m
	r.chooseFreeSurface()
	if err := r.completeStates(); err != nil {
		return nil, err
	}
	assemble.DescribeThickness(series)
	r.findGaps()
	if err := checkSameOcean(in, m, r.setOf[first]); err != nil {
		return nil, err
	}
	checker := assemble.NewMeshChecker(in, m)
	if err := r.addIce(checker); err != nil {
		return nil, err
	}
	return series, r.addPassive(checker)
}

// fieldOf returns the first of some variables that a restart has. It is absent if it has none.
func fieldOf(d *assemble.Dataset, names ...string) field.Field {
	return assemble.LookUp([]*assemble.Dataset{d}, names...).Field(0)
}

// heatAndSalt returns two variables of a restart, as the fields of heat and of salt.
func (r *restartReader) heatAndSalt(d *assemble.Dataset, heat, salt string) (fields ocean.FieldsByQuantity) {
	fields.Set(r.series.Quantities.Named(ocean.Heat), fieldOf(d, heat))
	fields.Set(r.series.Quantities.Named(ocean.Salt), fieldOf(d, salt))
	return fields
}

func missingFromRestart(d *assemble.Dataset, name string) error {
	return fmt.Errorf("%s: variable %s is missing; use the restart as the model wrote it, once it has finished, "+
		"or leave the restarts out with --from", d.Label(), name)
}

// scalarOf returns a number that a restart must have.
func scalarOf(d *assemble.Dataset, name string) (float64, error) {
	list := d.Lists[name]
	if len(list) != 1 {
		return 0, missingFromRestart(d, name)
	}
	if !isSound(list[0]) {
		return 0, fmt.Errorf("%s: variable %s is %g; the model may have blown up, or not finished the file",
			d.Path, name, list[0])
	}
	return list[0], nil
}

func isSound(x float64) bool { return math.Abs(x) < 1e30 }

// makeStates makes a state of each restart, and puts them in time order.
func (r *restartReader) makeStates(sets []*assemble.Dataset) error {
	series := r.series
	var times []restartTime
	for _, d := range sets {
		if d.Err != nil {
			return d.Err
		}
		time, err := timeOf(d)
		if err != nil {
			return err
		}
		times = append(times, time)
		series.Files = append(series.Files, d.Paths...)
	}
	series.Calendar = restartCalendar(r.in, times)

	for n, d := range sets {
		at, err := times[n].in(series.Calendar)
		if rounding := roundingOfDate(d); rounding != "" {
			at, err = r.dateFromSteps(sets[0], times[0], times[n], rounding)
			if err != nil {
				return err
			}
		}
		if err != nil {
			return fmt.Errorf("%s: variable ndastp: %w; give the run's calendar in the settings (calendar: 360_day)",
				d.Path, err)
		}
		for _, name := range []string{"tn", "sn"} {
			if f := fieldOf(d, name); !f.Present() || !f.Var.HasLevels() {
				return missingFromRestart(d, name)
			}
		}
		state := &ocean.State{
			Period: field.Period{Start: at, End: at}, Step: times[n].step,
			Tracers: r.heatAndSalt(d, "tn", "sn"), SSH: fieldOf(d, "sshn"), Mask: fieldOf(d, "tmask"),
			Thickness: ocean.Thickness{Cells: fieldOf(d, "e3t_n", "fse3t_n"), Varies: true},
		}
		series.States = append(series.States, state)
		r.setOf[state] = d
	}
	slices.SortStableFunc(series.States, func(a, b *ocean.State) int {
		return cmp.Or(a.Period.Compare(b.Period), cmp.Compare(a.Step, b.Step))
	})
	return nil
}

// freeSurfaceOf reports whether a restart is from a run with a linear free surface, if its variables show that.
func freeSurfaceOf(d *assemble.Dataset) (linear, known bool) {
	if d.Lists["frc_wn_t"] != nil || d.Vars["ssh_hc_loc_ini"] != nil {
		return true, true
	}
	// A run whose ice shelves move stores e3t_n and tmask, whatever its free surface.
	storesMovingCells := d.Vars["e3t_n"] != nil && d.Vars["tmask"] == nil || d.Vars["fse3t_n"] != nil
	return false, d.Lists["frc_t"] != nil || storesMovingCells
}

// chooseFreeSurface believes the settings, then the first restart, and then the rest of the setup.
func (r *restartReader) chooseFreeSurface() {
	d, ofSetup := r.setOf[r.series.States[0]], r.in.Setup.Linear
	var linear assemble.Fact[bool]
	if ofSetup.Source == assemble.FromSettings {
		linear = ofSetup
	}
	if value, known := freeSurfaceOf(d); known {
		linear.Learn(value, "the restart's variables")
	}
	if ofSetup.Known() {
		linear.Learn(ofSetup.Value, ofSetup.Source)
	}
	if r.series.Mesh.StoresHalos && d.Marks[hasEarlierTimeLevel] && d.Vars["e3t_n"] == nil {
		linear.Learn(true, "NEMO 3.6 and 4.0 would otherwise store e3t_n")
	}
	assemble.SettleFreeSurface(r.in, r.series, linear, true)
}

// completeStates checks each state, and gives it its thickness and its budget. NEMO adds
// the variables of a restart one by one, so a valid file may be half written.
func (r *restartReader) completeStates() error {
	series := r.series
	checker := assemble.NewMeshChecker(r.in, series.Mesh)
	var storedName string // of the thickness in earlier restarts
	for _, state := range series.States {
		d := r.setOf[state]
		if linear, known := freeSurfaceOf(d); known && linear != series.Linear && r.in.Settings.FreeSurface == "" {
			return fmt.Errorf("%s and %s differ in their free surface, so they are not from one run; "+
				"name the files of one",
				r.setOf[series.States[0]].Label(), d.Label())
		}
		isStored := state.Thickness.Cells.Present()
		if isStored {
			storedName = state.Thickness.Cells.Name()
		} else if storedName != "" {
			return missingFromRestart(d, storedName)
		}
		if needsSSH := series.Linear || !isStored || d.Lists["frc_t"] != nil; needsSSH && !state.SSH.Present() {
			return missingFromRestart(d, "sshn")
		}
		if err := checker.Check(append(state.Fields(), state.Mask)...); err != nil {
			return err
		}
		if err := assemble.CompleteThickness(r.in, series, state); err != nil {
			return err
		}
		if err := r.addBudget(state, checker); err != nil {
			return err
		}
	}
	return nil
}
