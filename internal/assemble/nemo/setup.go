package nemo

import (
	"path/filepath"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// readSetup asks the namelists and the log of each directory, and then the restarts and the output.
func readSetup(in *assemble.Input) error {
	if err := readLegs(in); err != nil {
		return err
	}
	s := in.Setup
	markInputs(in)
	learnNests(in)
	learnOpenBoundaries(in)
	learnIce(in)
	learnPassive(in)
	for _, d := range in.Around() {
		if isRestart(d) {
			learnFromRestart(s, d)
		}
	}
	for _, d := range in.Sets {
		v := in.Names.Find(d.Header, ocean.Temperature)
		if v != nil && v.Time.Sound() && v.Operation != field.Unlabelled && whyInput(d) == "" {
			s.Calendar.Learn(v.Time.Calendar, filepath.Base(d.Path))
		}
	}
	switch versions := versionsOf(s); {
	case versions.within(upTo40):
		s.Signs[meltOfEitherSign] = assemble.Outward
	case versions.within(from42):
		s.Signs[meltOfEitherSign] = assemble.Inward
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
