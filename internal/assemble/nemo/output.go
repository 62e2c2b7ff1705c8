package nemo

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/cf"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// findWeightedMeans corrects a label of XIOS, which marks mean(T e3t) / mean(e3t) as
// a snapshot that is taken once a record. The thickness, or else the sea level, is then a mean.
func findWeightedMeans(o *assemble.Output) (sampling ocean.Sampling, how string) {
	tracer := o.TracerRecords[0]
	if tracer.Var.Operation != field.Instant || !tracer.Var.SampledOncePerRecord {
		return "", ""
	}
	for _, role := range []assemble.Role{assemble.Thickness, assemble.SSH} {
		records, _ := o.RecordsOf(role) // An error comes up again when the records are needed.
		if len(records) == 0 {
			continue
		}
		if records[0].Var.Operation != field.Average {
			break
		}
		return ocean.WeightedMean, fmt.Sprintf("%s is labelled as a snapshot, but XIOS gives that label to a "+
			"thickness-weighted mean, and %s is a mean; for true snapshots, set sampling: snapshot",
			tracer.Name(), records[0].Name())
	}
	return "", ""
}

// adjustOutput is [assemble.Model.Output].
func adjustOutput(o *assemble.Output) error {
	in, series := o.In, o.Series
	if err := checkSameOcean(in, series.Mesh, o.TracerRecords[0].Set); err != nil {
		return err
	}
	if set := o.TracerRecords[0].Set; !series.Mesh.Native && cf.NamesItsModel(set) && !set.Recognised {
		return cf.AdjustForeignOutput(o) // It only lies beside files of NEMO's.
	}
	if set, _ := o.FirstOf(cf.HeatFlux); set != nil && set.Archived {
		cf.SettleRunoffHeat(o)
	}
	if err := checkSameLevels(in, series.Mesh, o.TracerRecords[0]); err != nil {
		return err
	}
	if err := applyIOIPSLConventions(o); err != nil {
		return err
	}
	// Leapfrog writes its output before it steps the tracers.
	series.Early = series.Mesh.Native && in.Scheme() != ocean.RK3
	o.StepOrigin = findStepOrigin(in, series.Calendar)
	checkThicknessIsStored(o)
	noteUnwrittenTerms(o)
	return nil
}

// noteUnwrittenTerms adds the gaps that any budget from NEMO's mean fluxes has.
func noteUnwrittenTerms(o *assemble.Output) {
	if series := o.Series; o.In.Setup.Active[iceShelf] == oldIceShelfSwitch {
		o.TermGaps.Add(series.Quantities.Named(ocean.Salt), ocean.Gap{
			Term: "ice-shelf salt", Certain: true, Why: "NEMO 3.6 does not write the salt flux of its ice shelves",
			Remedy: "check restarts that were written with ln_diahsb = .true.",
		})
		o.TermGaps.Add(series.Quantities.Named(ocean.Volume), ocean.Gap{
			Term: "ice-shelf melt", Certain: true, Remedy: "check restarts that were written with ln_diahsb = .true.",
			Why: "NEMO 3.6 scales the melt that it writes (nn_isf) by the salinity under the ice",
		})
	}
}

// checkThicknessIsStored adds a gap if the sea level cannot give the thickness, and the output does not.
func checkThicknessIsStored(o *assemble.Output) {
	source := o.In.Setup.Active[movingLevels]
	if source == "" {
		return
	}
	for _, role := range []assemble.Role{assemble.Thickness, assemble.CellVolume} {
		if records, err := o.RecordsOf(role); records != nil || err != nil {
			return // An error comes up again when the records are needed.
		}
	}
	gap := ocean.Gap{
		Term: "e3t", Certain: true, Remedy: "add e3t to the output",
		Why: "e3t is missing, and the sea level does not give it (" + source + ")",
	}
	o.In.Warn("%s: %s, so its heat and salt are only approximate; %s", o.Series.Name, gap.Why, gap.Remedy)
	for _, name := range tracers {
		o.TermGaps.Add(o.Series.Quantities.Named(name), gap)
	}
}

// findStepOrigin returns the start of the earliest job that gives its date, or else the time of a restart.
// It returns nil if there is none, or if the jobs differ in their time step.
func findStepOrigin(in *assemble.Input, c calendar.Calendar) (origin *assemble.StepOrigin) {
	if in.Setup.Switches[timeStepVaries].Known() {
		return nil
	}
	for _, dir := range slices.Sorted(maps.Keys(in.Setup.Jobs)) {
		job := in.Setup.Jobs[dir]
		start, err := c.Time(job.Start.Value)
		if job.Start.Known() && err == nil && (origin == nil || job.FirstStep-1 < origin.Step) {
			origin = &assemble.StepOrigin{Time: start, Step: job.FirstStep - 1}
		}
	}
	if origin != nil {
		return origin
	}
	for _, d := range in.Around() {
		written, err := timeOf(d)
		if !isRestart(d) || err != nil {
			continue
		}
		if time, err := written.in(c); err == nil {
			return &assemble.StepOrigin{Time: time, Step: written.step}
		}
	}
	return nil
}
