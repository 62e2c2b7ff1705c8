package assemble

import (
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A thicknessFinder gives the states of an output series their sea level and their thickness.
type thicknessFinder struct{ *Output }

func (t thicknessFinder) find() error {
	if err := t.attachSeaLevel(); err != nil {
		return err
	}
	if err := t.attachThickness(); err != nil {
		return err
	}
	if series := t.Series; series.Sampling.IsMean() { // A mean with no bounds gets the period that its labels imply.
		tracer := t.TracerRecords[0].Var
		for _, state := range series.States {
			state.Period = widened(state.Period, tracer)
		}
	}
	if err := t.chooseFreeSurface(); err != nil {
		return err
	}
	for _, state := range t.Series.States {
		if err := CompleteThickness(t.In, t.Series, state); err != nil {
			return err
		}
	}
	DescribeThickness(t.Series)
	if first := t.Series.States[0]; !first.SSH.Present() && !first.Thickness.Varies {
		if err := t.attachTotalWater(); err != nil {
			return err
		}
	}
	t.noteFixedThickness()
	return nil
}

func (t thicknessFinder) attachSeaLevel() error {
	if t.TracerRecords[0].Set.Archived {
		return nil // Its sea level says nothing of the volume.
	}
	fields, err := t.fieldsOf(SSH)
	for n, f := range fields {
		t.Series.States[n].SSH = f
	}
	return err
}

func (t thicknessFinder) attachThickness() error {
	for _, role := range []Role{Thickness, CellVolume} {
		fields, err := t.fieldsOf(role)
		for n, f := range fields {
			t.Series.States[n].Thickness = ocean.Thickness{Cells: f, PerArea: role == CellVolume, Varies: true}
			if t.Series.Mesh.CellsMayEmpty {
				t.Series.States[n].Mask = f
			}
		}
		if fields != nil || err != nil {
			return err
		}
	}
	return nil
}

// fieldsOf returns a field of a role for each state, in its usual units, or nil if the series has none.
func (t thicknessFinder) fieldsOf(role Role) (fields []field.Field, err error) {
	series, tracer := t.Series, t.TracerRecords[0]
	records, err := t.RecordsOf(role, t.isLabelledLikeSeries)
	if err != nil {
		return nil, err
	}
	if records == nil {
		return nil, t.checkMapping(role)
	}
	t.placeUnlabelled(records)
	first := records[0]
	bothLabelled := first.Var.Operation != field.Unlabelled && tracer.Var.Operation != field.Unlabelled
	if bothLabelled && first.sampling().IsMean() != series.Sampling.IsMean() {
		t.In.Warn("%s: %s is a %s but %s is not, so %s is not used; write both as snapshots, or both as means",
			series.Name, first.Name(), first.sampling(), tracer.Name(), first.Name())
		return nil, nil
	}

	index := newRecordIndex(records)
	for n, state := range series.States {
		record, found := index.match(t.TracerRecords[n], series.Sampling)
		if !found {
			return nil, t.missingAt(t.TracerRecords[n], first.Name())
		}
		if series.Sampling == ocean.WeightedMean && state.Period.IsInstant() {
			state.Period = record.Period
		}
		if err := t.MeshChecker.Check(record.Field); err != nil {
			return nil, err
		}
		f, err := t.In.Names.InUsualUnits(role, t.use(record))
		if err != nil {
			return nil, err
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// checkMapping complains if the settings name a variable for a role, and no file has it.
func (t thicknessFinder) checkMapping(role Role) error {
	name, m := t.In.Names.Mapped(role), t.Series.Mesh
	switch {
	case name == "" || m.Rest.Cells.Present() && m.Rest.Cells.Name() == name:
	case m.RestName == "":
		return fmt.Errorf("%s: variable %s, which the settings give as the %s, is missing; correct the name",
			t.TracerRecords[0].Path(), name, role)
	default:
		t.warnOfMissingMapping(role)
	}
	return nil
}

func (t thicknessFinder) chooseFreeSurface() error {
	m, first := t.Series.Mesh, t.Series.States[0]
	isStored, hasSSH := first.Thickness.Cells.Present(), first.SSH.Present()
	linear := t.In.Setup.Linear
	if !linear.Known() && isStored && hasSSH && m.CellsStretch && m.RestErr == nil && first.Thickness.AsRead() {
		seaIsRaised, cellsMoved, err := t.compareWithRest(first)
		switch name := first.Thickness.Cells.Name(); {
		case err != nil:
			return err
		case cellsMoved:
			linear.Learn(false, name+" moves")
		case seaIsRaised:
			linear.Learn(true, name+" stays at rest")
		}
	}
	if hint := t.LinearHint; hint.Known() {
		linear.Learn(hint.Value, hint.Source)
	}
	SettleFreeSurface(t.In, t.Series, linear, m.CellsStretch && hasSSH && !isStored)
	return nil
}

// compareWithRest looks at one row of a state. Under a linear free surface the cells
// stay at rest, although the sea level is raised enough to show in them.
func (t thicknessFinder) compareWithRest(state *ocean.State) (seaIsRaised, cellsMoved bool, err error) {
	m, r := t.Series.Mesh, t.In.Reader
	j, k := m.DeepestRow()
	ssh, err := field.ReadRow(r, state.SSH, m.Grid, j, 0)
	if err != nil {
		return false, false, err
	}
	now, err := field.ReadRow(r, state.Thickness.Cells, m.Grid, j, k)
	if err != nil {
		return false, false, err
	}
	slabs, err := m.NewSlabReader(r, &m.Rest, domain.Box{I1: m.Nx, J0: j, J1: j + 1}, nil)
	if err != nil {
		return false, false, err
	}
	rest, err := ocean.ReadThickness[float64](r, slabs, k, k+1)
	for i, e := range rest.Thickness {
		if m.Mask.Wet(i, j, k) {
			seaIsRaised = seaIsRaised || math.Abs(ssh[i]) > 1e-6*e*float64(k+1)
			cellsMoved = cellsMoved || float32(e) != float32(now[i])
		}
	}
	return seaIsRaised, cellsMoved, err
}

// noteFixedThickness warns of a thickness that does not follow the sea level, and records the gaps that it leaves.
func (t thicknessFinder) noteFixedThickness() {
	series := t.Series
	thickness, hasSSH := series.States[0].Thickness, series.States[0].SSH.Present()
	sshName, thicknessName := t.In.nameFor(SSH), t.In.nameFor(Thickness)
	wanted := t.In.Model.Advice.Thicknesses
	if series.Mesh.CellsStretch && !t.TracerRecords[0].Set.Archived {
		wanted = sshName
	}
	switch {
	case thickness.FromDepthAxis:
		t.In.Warn("%s has no cell thicknesses, so they are derived from its depth axis; "+
			"the contents then ignore partial cells and the sea level. To include those, add the file that has %s",
			series.Name, wanted)
	case !thickness.Varies && !series.Linear && !series.HasFixedCells:
		t.In.Warn("%s has no cell thickness that follows the sea level, so it is fixed (%s), "+
			"and the contents leave out the water that the sea level adds; "+
			"to include that, add the file that has %s for each record", series.Name, series.Mesh.RestName, wanted)
	}
	for _, q := range series.Quantities {
		gap := ocean.Gap{
			Term: thicknessName, Why: "the thickness does not follow the sea level",
			Remedy: "add " + thicknessName + " and " + sshName + " to the output",
		}
		isVolume := q.IsVolume()
		switch {
		case isVolume && series.States[0].Water != nil, !q.IsInCells():
			continue
		case series.HasFixedCells && !isVolume:
			continue
		case (series.Linear || series.HasFixedCells) && !hasSSH:
			gap = ocean.Gap{
				Term: sshName, Certain: true, Why: "a linear free surface needs the sea level",
				Remedy: "add " + sshName + " to the output",
			}
		case series.Linear || thickness.Varies || isVolume && hasSSH:
			continue
		case isVolume:
			gap.Certain, gap.Why = true, "the cells are fixed, so nothing shows the water that the ocean gains"
		}
		if isVolume && t.TracerRecords[0].Set.Archived {
			gap.Remedy = fmt.Sprintf(t.In.Model.Advice.AddToOutput, oceanMass)
		}
		gap.OfContent = true
		series.Gaps.Add(q, gap)
	}
}
