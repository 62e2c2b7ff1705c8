package assemble

import "github.com/hsbdiag/hsbdiag/internal/ocean"

// SettleFreeSurface records whether a series has a linear free surface. If that is not
// known, it assumes a nonlinear one, and warns if the contents depend on it.
func SettleFreeSurface(in *Input, s *ocean.Series, linear Fact[bool], contentsDependOnIt bool) {
	if advice := in.Model.Advice; !linear.Known() && contentsDependOnIt {
		in.Warn("%s: nothing says whether the free surface is linear, so the cells are taken to follow the sea "+
			"level; if it is linear (%s), put the run's %s beside the files, "+
			"or say so in the settings (free-surface: linear)", s.Name, advice.LinearSurface, advice.Log)
	}
	linear.Learn(false, "assumed")
	s.HasFixedCells = linear.Value && in.Model.ClosesLinearSurface
	s.Linear = linear.Value && !s.HasFixedCells
	kind := "nonlinear"
	if linear.Value {
		kind = "linear"
	}
	s.Choices.Add("free surface", "%s (%s)", kind, linear.Source)
}

// CompleteThickness gives a state that stores no thickness that of the mesh. It is
// stretched by the sea level, if the model's cells are.
func CompleteThickness(in *Input, s *ocean.Series, state *ocean.State) error {
	if state.Thickness.Cells.Present() {
		return nil
	}
	m := s.Mesh
	state.Thickness = m.Rest
	if m.RestErr != nil || s.Linear || s.HasFixedCells || !state.SSH.Present() || !m.CellsStretch {
		return m.RestErr
	}
	state.Thickness.Stretch = true
	state.Thickness.Varies = true
	return m.MeasureRestDepth(in.Context, in.Sweeper)
}

// DescribeThickness records where the thickness of a series comes from.
func DescribeThickness(s *ocean.Series) {
	switch first := s.States[0]; {
	case first.Thickness.Stretch:
		s.Choices.Add("thickness", "rebuilt from %s, as %s x (1 + ssh/depth)", first.SSH.Name(), s.Mesh.RestName)
	case first.Thickness.Varies:
		s.Choices.Add("thickness", "stored, in %s", first.Thickness.Cells.Name())
	default:
		s.Choices.Add("thickness", "fixed: %s", s.Mesh.RestName)
	}
}
