package model

import (
	"cmp"
	"fmt"
	"slices"
)

// An assembler puts an output series together.
type assembler struct {
	*opener
	*Series
	stream  *stream
	helpers []*stream // companions that may belong to it, likeliest first
	leads   []stamped // the temperature's records, or else the salinity's
	fits    fitter
	used    map[*dataset]bool
}

func (o *opener) outputSeries(st *stream, all streams) (*Series, error) {
	a := &assembler{opener: o, Series: &Series{Name: st.source}, stream: st, used: map[*dataset]bool{}}
	for _, sameFrequency := range []bool{true, false} {
		for _, c := range all.companions {
			if (c.experiment == st.experiment || c.frequency == "" || st.frequency == "") && (c.frequency == st.frequency) == sameFrequency {
				a.helpers = append(a.helpers, c)
			}
		}
	}
	for _, step := range []func() error{a.findTracers, a.findMesh, a.findUnits, a.findThickness, a.findFluxes} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	a.findTransports = a.transports
	a.numberSteps()
	a.reportGaps()
	return a.Series, nil
}

// use notes that a record's files are part of the series.
func (a *assembler) use(r stamped) Field {
	if r.set != nil && !a.used[r.set] {
		a.Files, a.used[r.set] = append(a.Files, r.set.paths...), true
	}
	return r.Field
}

// finder picks a role's variable in each dataset, by its labels where a file
// has several: the first for which good holds, or else the first.
func (a *assembler) finder(r role, good ...func(*dataset, *variable) bool) func(*dataset) *variable {
	return func(d *dataset) *variable {
		all := d.findAll(a.voc, r)
		for _, test := range good {
			if at := slices.IndexFunc(all, func(v *variable) bool { return test(d, v) }); at >= 0 {
				return all[at]
			}
		}
		return append(all, nil)[0]
	}
}

func (a *assembler) findTracers() error {
	// True snapshots are best, then thickness-weighted means.
	preferences := []func(*dataset, *variable) bool{
		func(d *dataset, v *variable) bool {
			e := d.find(a.voc, roleThickness)
			return v.operation == instant && (e == nil && !v.everyRecord || e != nil && e.operation == instant)
		},
		func(_ *dataset, v *variable) bool { return v.operation == instant && v.everyRecord },
		func(_ *dataset, v *variable) bool { return v.operation == average },
	}
	temperature, err := a.tracerTimeline(roleTemperature, preferences)
	if err != nil {
		return err
	}
	salinity, err := a.tracerTimeline(roleSalinity, preferences)
	if err != nil {
		return err
	}
	if a.leads = temperature; temperature == nil {
		a.leads = salinity
	}
	lead := a.leads[0]
	if a.Dated = lead.v.clock != nil; a.Dated {
		a.Calendar = lead.v.clock.calendar
		if lead.v.clock.floating {
			a.warn("%s: its time axis names no date, so times are counted from 0001-01-01", lead.Path())
		}
	} else if len(a.leads) > 1 {
		return lead.v.errorf("it has no time coordinate, so it cannot be put in order with %s; add one, or name one file", a.leads[1].Path())
	}
	a.findSampling()

	salt, used := newPartner(salinity), map[Period]bool{}
	for _, r := range a.leads {
		if r.sampling() != lead.sampling() && a.settings.Sampling == "" {
			return r.v.errorf("it is a %s, but %s holds a %s; name the files of one stream", r.sampling(), lead.Path(), lead.sampling())
		}
		state := &State{Period: r.period, Step: NoStep}
		if temperature != nil {
			state.Temperature = a.use(r)
		}
		if s, found := salt.match(r, a.Sampling); found {
			state.Salinity, used[s.period] = a.use(s), true
		} else if salinity != nil {
			return a.absentAt(r, salinity[0].Name())
		}
		a.States = append(a.States, state)
	}
	for _, s := range salinity {
		if !used[s.period] {
			return a.absentAt(s, lead.Name())
		}
	}
	return nil
}

// tracerTimeline copes with a tracer that has two names in separate files.
func (a *assembler) tracerTimeline(r role, preferences []func(*dataset, *variable) bool) ([]stamped, error) {
	records, err := timeline(a.stream.sets, a.finder(r, preferences...))
	if err != nil || len(records) == 0 {
		return nil, cmp.Or(err, a.withoutTracer(r))
	}
	rank := func(s stamped) int { return slices.Index(a.voc.rows[r].names, s.Name()) }
	best := map[Period]int{}
	for _, s := range records {
		if known, seen := best[s.period]; !seen || rank(s) < known {
			best[s.period] = rank(s)
		}
	}
	records = slices.DeleteFunc(records, func(s stamped) bool { return rank(s) != best[s.period] })
	a.choose(string(r), "%s", records[0].Name())
	return records, nil
}

// withoutTracer lets a stream do without a tracer, unless it has that tracer's
// flux and so was evidently meant to have it.
func (a *assembler) withoutTracer(r role) error {
	flux, q := roleHeatFlux, Heat
	if r == roleSalinity {
		flux, q = roleSaltFlux, Salt
	}
	name := a.settings.Variables[string(r)].Name
	if name != "none" && (name != "" || len(a.stream.variables(a.voc, flux)) > 0) {
		return fmt.Errorf("%s: the 3-D %s (variable %s) is missing; add the file that has it; or, %s; or say none for NAME to do without",
			a.stream.sets[0].label(), r, cmp.Or(name, map[role]string{roleTemperature: "toce, thetao or votemper", roleSalinity: "soce, so or vosaline"}[r]), r.remedy())
	}
	if name == "" {
		a.warn("%s has no 3-D %s, so it gives no %s content; %s", a.Name, r, q, r.remedy())
	}
	a.Gaps[q] = append(a.Gaps[q], Gap{Term: string(r), Certain: true, Why: "there is no 3-D " + string(r), Remedy: "add it to the output"})
	return nil
}

func (a *assembler) absentAt(r stamped, name string) error {
	return fmt.Errorf("%s: variable %s is missing for %s, though %s is there; add the file that has it, or leave that time out",
		r.Path(), name, cmp.Or(a.Date(r.period.Middle()), "its one record"), r.Name())
}

// recordsOf returns the records of a role: the stream's own, or else those of the
// first companion that has it at the lead's first time.
func (a *assembler) recordsOf(r role, good ...func(*dataset, *variable) bool) ([]stamped, error) {
	find := a.finder(r, good...)
	varying := func(d *dataset) *variable {
		if v := find(d); v != nil && (!v.static() || a.leads[0].v.static()) {
			return v
		}
		return nil
	}
	if own, err := timeline(a.stream.sets, varying); own != nil || err != nil {
		return own, err
	}
	var records []stamped
	for _, c := range a.helpers {
		more, err := timeline(c.sets, varying)
		if err != nil && c.frequency == a.stream.frequency && c.frequency != "" {
			return nil, err
		}
		// A mean over another period may have the same middle.
		first, found := newPartner(more).match(a.leads[0], WeightedMean)
		if p, q := first.period.Seconds(), a.leads[0].period.Seconds(); p > 0 && q > 0 && p != q {
			found = false
		}
		if len(more) > 0 && (records == nil && found || records != nil && c.frequency == "" && more[0].Name() == records[0].Name()) {
			records = append(records, more...)
		}
	}
	return records, nil
}

func (a *assembler) findSampling() {
	lead := a.leads[0]
	how := "as labelled"
	a.Sampling = lead.sampling()
	switch {
	case a.settings.Sampling != "":
		a.Sampling, how = Sampling(a.settings.Sampling), fromSettings
	case lead.v.operation == unlabelled:
		how = "from its time bounds, or the lack of them"
	case lead.v.operation == instant && lead.v.everyRecord:
		// XIOS labels mean(T e3t)/mean(e3t) as an instant, taken once a record.
		for _, r := range []role{roleThickness, roleSSH} {
			witness, _ := a.recordsOf(r) // an error comes up again when it is needed
			if len(witness) == 0 {
				continue
			}
			if witness[0].v.operation == average {
				a.Sampling, how = WeightedMean, "labelled as snapshots, but "+witness[0].Name()+" is a mean"
				a.warn("%s: %s is labelled as a snapshot, but is read as a thickness-weighted mean, which XIOS labels so: it is sampled once a record, "+
					"and %s is a mean. If it is a true snapshot, set that (sampling: snapshot)", a.Name, lead.Name(), witness[0].Name())
			}
			break
		}
	}
	a.choose("records", "%s (%s)", a.Sampling, how)
}

func (a *assembler) findMesh() (err error) {
	if a.Mesh, err = a.meshFor(a.stream, a.leads[0].set, a.States[0], a.States[len(a.States)-1]); err != nil {
		return err
	}
	a.fits = fitter{mesh: a.Mesh, seen: map[*variable]bool{}}
	for _, s := range a.States {
		if err := a.fits.check(s.Temperature, s.Salinity); err != nil {
			return err
		}
	}
	return a.checkSameOcean(a.Mesh, a.leads[0].set)
}
