package mom6

import (
	"cmp"
	"fmt"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// adjustOutput chooses the terms of a series.
func adjustOutput(o *assemble.Output) error {
	in, series := o.In, o.Series
	o.NoteDefaultConstants()
	series.IsUnasked = o.TracerRecords[0].Set.Marks[isRestart]
	if !in.Run.ConservesMass {
		o.LeftOut = append(o.LeftOut, massOfSalt)
	}
	correctWaterHeat(o)
	tracer := o.TracerRecords[0].Var
	if isPart(in, tracer) {
		o.NoteCut(fmt.Sprintf("%s is %v, and so only a part of the run's %v", tracer.Name, tracer.Grid, in.Setup.Grid))
	}
	for _, q := range series.Quantities {
		if !isOnLayers(tracer) {
			o.TermGaps.Add(q, ocean.Gap{
				Term:   "layers",
				Why:    series.Name + " has been remapped from the model's layers, which changes its contents a little",
				Remedy: `write the states on the model's own layers (the module "ocean_model" of diag_table)`,
			})
		}
	}
	return nil
}

// correctWaterHeat replaces the heat that the net flux counts for the water which enters, in the runs where that is
// known to be wrong or may be.
func correctWaterHeat(o *assemble.Output) {
	var fault string
	if source := o.In.Setup.Active[subSteps]; source != "" {
		fault = "with several tracer steps for each of the forcing (" + source + "), hfds has the wrong heat for " +
			"the water that enters"
	} else if o.In.Run.ConservesMass {
		fault = "in a run that is not Boussinesq, hfds lacks the heat of the salt that enters"
	}
	_, brought := o.FirstOf(trueWaterHeat)
	_, counted := o.FirstOf(countedWaterHeat)
	mayBeWrong := fault != "" || !o.In.Setup.Switches[parametersRecorded].Known()
	if mayBeWrong && brought != nil && counted != nil {
		o.Series.Choices.Add("heat of the water", "from %s in place of %s, since %s", brought.Name, counted.Name,
			cmp.Or(fault, "no "+allParameters+" shows that hfds is right"))
		return
	}
	o.LeftOut = append(o.LeftOut, trueWaterHeat, countedWaterHeat)
	if fault != "" && !o.In.Names.Waived(trueWaterHeat) {
		o.TermGaps.Add(o.Series.Quantities.Named(ocean.Heat), ocean.Gap{
			Term: "Heat_PmE", Why: fault,
			Remedy: "add Heat_PmE and heat_content_surfwater to diag_table, as means",
		})
	}
}

// completeOutput settles the mass of the cells, and starts a series from the run's initial state.
func completeOutput(o *assemble.Output) error {
	cells := o.Series.States[0].Thickness.Cells
	if o.In.Run.ConservesMass {
		if err := separateMassAndVolume(o); err != nil {
			return err
		}
	} else if !o.In.Setup.ProcessesKnown && cells.Present() && o.TracerRecords[0].Set.Vars[massOfCells] == nil {
		o.In.Warn("nothing says that the run is Boussinesq, and if it is not, its contents may be off by a percent; "+
			"put %s beside the files", allParameters)
	}
	if o.Stream.Kind == initialState {
		o.Series.States[0].IsInitial = true
	} else {
		o.OpenFrom(initialState)
	}
	return nil
}

// separateMassAndVolume gives the states their true thickness, beside their mass. If they have only a thickness,
// their contents are rough.
func separateMassAndVolume(o *assemble.Output) error {
	series := o.Series
	cells := series.States[0].Thickness.Cells
	if !cells.Present() || !isMass(cells.Var) {
		gap := ocean.Gap{
			Term: massOfCells, Certain: true, OfContent: true, Remedy: "add " + massOfCells + " to diag_table",
			Why: "the run is not Boussinesq, so rho0 times a thickness is only roughly the mass of a cell",
		}
		o.In.Warn("%s: %s, and its contents may be off by a percent; %s", series.Name, gap.Why, gap.Remedy)
		for _, q := range series.Quantities {
			series.Gaps.Add(q, gap)
		}
	}
	for n, state := range series.States {
		record := o.TracerRecords[n]
		heights := record.Set.Vars["thkcello"]
		if heights == nil || heights.Time != record.Var.Time || isMass(heights) {
			continue
		}
		state.Heights = heights.Field(record.Record)
		if err := o.MeshChecker.Check(state.Heights); err != nil {
			return err
		}
	}
	return nil
}
