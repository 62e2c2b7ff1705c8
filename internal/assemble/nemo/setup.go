package nemo

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// readSetup asks the namelists and the log of each directory, and then the restarts and the output.
func readSetup(in *assemble.Input) error {
	for _, dir := range in.Dirs {
		if err := readNamelists(in, dir); err != nil {
			return err
		}
		readLog(in, dir)
	}
	s := in.Setup
	for _, d := range in.Around() {
		if isRestart(d) {
			learnFromRestart(s, d)
		}
	}
	for _, d := range in.Sets {
		v := in.Names.Find(d.Header, ocean.Temperature)
		if v != nil && v.Time.Sound() && v.Operation != field.Unlabelled && !isInputFile(s, d) {
			s.Calendar.Learn(v.Time.Calendar, filepath.Base(d.Path))
		}
	}
	return nil
}

func learnFromRestart(s *assemble.Setup, d *assemble.Dataset) {
	name := filepath.Base(d.Path)
	if d.Marks[hasEarlierTimeLevel] {
		s.Scheme.Learn(ocean.Leapfrog, name+", which has an earlier time level")
	} else {
		s.Scheme.Learn(ocean.RK3, name+", which has no earlier time level")
	}
	if linear, known := freeSurfaceOf(d); known {
		s.Linear.Learn(linear, "the variables of "+name)
	}
	if dt := d.Lists["rdt"]; len(dt) == 1 && dt[0] > 0 {
		s.TimeStep.Learn(dt[0], name)
	}
}

// learnCalendar takes the value of nn_leapy.
func learnCalendar(s *assemble.Setup, leapy int) {
	calendars := map[int]calendar.Calendar{0: calendar.NoLeap, 1: calendar.Proleptic, 30: calendar.Day360}
	if c, known := calendars[leapy]; known {
		s.Calendar.Learn(c, "nn_leapy")
	}
}

// dateOf decodes a date that is written as yyyymmdd.
func dateOf(yyyymmdd int) calendar.Date {
	return calendar.Date{Year: yyyymmdd / 10000, Month: yyyymmdd / 100 % 100, Day: yyyymmdd % 100}
}

// inputDate matches the date that NEMO appends to the name of an input file.
var inputDate = regexp.MustCompile(`_(y\d{4})?(m\d\d)?(d\d\d)?$`)

// isInputFile reports whether the namelist has a dataset as initial conditions, or for damping.
func isInputFile(s *assemble.Setup, d *assemble.Dataset) bool {
	name := strings.TrimPrefix(d.Name, nestOf(d))
	return slices.Contains(s.InputFiles, name) || slices.Contains(s.InputFiles, inputDate.ReplaceAllString(name, ""))
}
