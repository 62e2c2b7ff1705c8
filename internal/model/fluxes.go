package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Flux is one of the inputs of an output series.
type Flux struct {
	Name     string // of the variable
	Term     string // its key in the settings
	Quantity Quantity

	// Records are means over their periods, in time order. A flux that does not
	// change has one record, or none and a Uniform value.
	Records []FluxRecord
	Steady  bool
	Uniform float64 // [degC m s-1]

	// Off is set if the run is known not to have the flux's process. The flux
	// then counts as zero if it was never written.
	Off bool
	// IsMelt is set for the fluxes of ice shelves.
	IsMelt bool
	// Face is set for a lateral transport, which is positive east or north. It
	// is summed over the face, where a flux is per unit area.
	Face Face
}

// A FluxRecord is a flux over one period.
type FluxRecord struct {
	Field
	Period Period
	// Factor turns the stored values into a gain of the ocean, in degC m s-1,
	// psu m s-1 or m s-1.
	Factor float64
}

// Unwritten returns the gap that the flux leaves where it holds only fill.
func (f *Flux) Unwritten() Gap {
	return Gap{
		Term: f.Name, Certain: true, Why: f.Name + " is fill everywhere, so the model never wrote it",
		Remedy: "have the model write it or, if its process was off, add the namelist",
	}
}

func (a *assembler) findFluxes() error {
	for q := range NumQuantities {
		a.Gaps[q] = append(a.Gaps[q], a.setup.openings(q)...)
	}
	for _, row := range meanings {
		m := a.voc.rows[row.role]
		if !m.flux || m.role == roleNonSolar || m.role == roleSolar || m.process == dilution && !a.Linear {
			continue
		}
		if err := a.addFlux(m); err != nil {
			return err
		}
	}
	if len(a.Fluxes) == 0 || !slices.ContainsFunc(a.Fluxes, func(f *Flux) bool { return !f.Steady }) {
		a.Fluxes = nil
		return nil
	}

	var names [NumQuantities][]string
	for _, f := range a.Fluxes {
		sign := "+ "
		if len(f.Records) > 0 && f.Records[0].Factor < 0 {
			sign = "- "
		}
		names[f.Quantity] = append(names[f.Quantity], sign+f.Name)
	}
	for q := range NumQuantities {
		if names[q] != nil {
			a.choose(q.String()+" input", "%s", strings.TrimPrefix(strings.Join(names[q], " "), "+ "))
		}
		if !a.setup.processesKnown {
			a.Gaps[q] = append(a.Gaps[q], Gap{
				Term: "namelist", Why: "no namelist says which fluxes the run had",
				Remedy: "put namelist_cfg and namelist_ref beside the files, or list the processes in the settings (processes: {runoff: false})",
			})
		}
	}
	if a.setup.active[iceShelf] == "nn_isf" {
		a.Gaps[Salt] = append(a.Gaps[Salt], Gap{Term: "ice-shelf salt", Certain: true, Why: "NEMO 3.6 does not write the salt flux of its ice shelves", Remedy: "use restarts with ln_diahsb"})
	}
	a.warnOfEarlySnapshots()
	return nil
}

// addFlux adds a term to the series' inputs, or the reason why it cannot.
func (a *assembler) addFlux(m *meaning) error {
	f, gap, err := a.readFlux(m)
	if err != nil {
		return err
	}
	needed := m.process == "" || m.process == dilution || a.setup.active[m.process] != ""
	if f != nil {
		f.Off = a.setup.processesKnown && !needed
		a.Fluxes = append(a.Fluxes, f)
		return nil
	}
	if m.role == roleGeothermal && needed && a.setup.geothermal.known() {
		a.Fluxes = append(a.Fluxes, &Flux{
			Name: a.setup.geothermal.source, Term: string(m.role), Steady: true,
			Uniform: a.setup.geothermal.value / (a.Constants.Rho0 * a.Constants.Cp),
		})
		return nil
	}
	if m.role == roleHeatFlux {
		nonSolar, _, nonSolarErr := a.readFlux(a.voc.rows[roleNonSolar])
		solar, _, solarErr := a.readFlux(a.voc.rows[roleSolar])
		if err := cmp.Or(nonSolarErr, solarErr); err != nil {
			return err
		}
		// NEMO's net flux is the sum of these two, but another model's may have more in it.
		if nonSolar != nil && solar != nil {
			a.Fluxes = append(a.Fluxes, nonSolar, solar)
			needed, gap.Certain = !a.voc.waived(m.role), false
			gap.Why += fmt.Sprintf(", and %s + %s stands in for it", nonSolar.Name, solar.Name)
			gap.Remedy += ", or confirm that the two are all of it (variables: {heat-flux: none})"
		}
	}
	if needed && !a.voc.waived(m.role) {
		if why := a.setup.active[m.process]; why != "" {
			gap.Why += fmt.Sprintf(", though the run has %s (%s)", m.process, why)
		}
		a.Gaps[m.quantity] = append(a.Gaps[m.quantity], gap)
	}
	return nil
}

// readFlux returns a flux, or else what is wrong with it.
func (a *assembler) readFlux(m *meaning) (*Flux, Gap, error) {
	name := append(slices.Clone(m.names), string(m.role))[0]
	gap := Gap{Term: name, Certain: true, Why: name + " is missing", Remedy: "add " + name + " to the output, as a time mean"}
	records, err := a.fluxRecords(m)
	if mapped := a.voc.mapped(m.role); err == nil && records == nil && mapped != "" {
		a.warn("%s has no variable %s, which the settings give as the %s", a.Name, mapped, m.role)
	}
	if err != nil || records == nil {
		return nil, gap, err
	}
	first := records[0].v
	f := &Flux{Name: first.name, Term: string(m.role), Quantity: m.quantity, Face: m.face, Steady: first.static() && m.role == roleGeothermal}
	f.IsMelt = m.process == cavityMelt || m.process == shelfMelt || m.process == iceShelf

	perUnit := 1 / a.Constants.Rho0
	if m.units == &heatFluxUnits || m.units == &powerUnits {
		perUnit /= a.Constants.Cp
	}
	f.Records = make([]FluxRecord, len(records))
	periods := make([]*Period, len(records))
	for n, r := range records {
		factor, unitsErr := a.voc.factor(m.role, r.v)
		direction, directionErr := a.voc.direction(m.role, r.v)
		if err := cmp.Or(a.fits.check(r.Field), unitsErr, directionErr); err != nil {
			return nil, gap, err
		}
		f.Records[n], periods[n] = FluxRecord{a.use(r), r.period, direction * factor * perUnit}, &f.Records[n].Period
	}
	if f.Steady {
		f.Records = f.Records[:1]
		return f, gap, nil
	}

	switch everyStep := first.recordSeconds > 0 && first.recordSeconds == a.TimeStep; {
	case first.operation == instant && everyStep:
		inferBounds(periods, first.recordSeconds, true)
	case first.operation == instant:
		gap.Why = first.name + " is a snapshot, not a time mean"
		return nil, gap, nil
	case a.Sampling.IsMean():
		inferBounds(periods, first.recordSeconds, false)
	}
	if slices.ContainsFunc(periods, func(p *Period) bool { return p.Start == p.End }) {
		gap.Why, gap.Remedy = first.name+" has no time bounds to say what it is a mean over", "keep the time bounds in the file"
		return nil, gap, nil
	}
	return f, gap, nil
}

// fluxRecords looks in the stream, and then in files that have no tracer.
func (a *assembler) fluxRecords(m *meaning) ([]stamped, error) {
	find := a.finder(m.role, func(_ *dataset, v *variable) bool { return v.operation != instant })
	if own, err := timeline(a.stream.sets, find); own != nil || err != nil {
		return own, err
	}
	span := Period{a.States[0].Period.Start, a.States[len(a.States)-1].Period.End}
	var records []stamped
	for _, c := range a.helpers {
		more, err := timeline(c.sets, func(d *dataset) *variable {
			// The model's forcing files lie in the same directory, under like names.
			if v := find(d); v != nil && (c.frequency != "" || a.stream.frequency == "" || v.operation != unlabelled || m.role == roleGeothermal) {
				return v
			}
			return nil
		})
		if err != nil && c.frequency != "" {
			return nil, err
		}
		if len(more) == 0 || !more[0].v.fit(a.Mesh.Grid) || more[0].v.clock != nil && more[0].v.clock.calendar != a.Calendar {
			continue
		}
		during := more[0].v.static() || more[0].period.Start <= span.End && more[len(more)-1].period.End >= span.Start
		if during && (records == nil || c.frequency == "" && more[0].Name() == records[0].Name()) {
			records = append(records, more...)
		}
	}
	slices.SortStableFunc(records, func(a, b stamped) int { return comparePeriods(a.period, b.period) })
	return records, nil
}

// Early reports whether the series' states may be one step earlier than their
// times say: leapfrog writes its output before it steps the tracers.
func (r *Run) Early(s *Series) bool { return s.Sampling != Restart && s.Mesh.nemo && r.Scheme != RK3 }

func (a *assembler) warnOfEarlySnapshots() {
	const early = "each record holds the state one step before its time, while the fluxes run up to that time; the uncertainty allows for it"
	switch {
	case !a.Early(a.Series) || a.Sampling.IsMean():
	case a.Scheme == Leapfrog:
		a.warn("%s: with leapfrog, %s, and only restarts close exactly", a.Name, early)
	default:
		a.warn("%s: nothing tells the time scheme. With leapfrog, %s; add a restart or ocean.output, or set it (time-scheme: rk3)", a.Name, early)
	}
}
