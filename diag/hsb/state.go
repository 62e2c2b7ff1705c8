package hsb

import (
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
)

// A State is the ocean at one time level (Kmm), on this rank's subdomain. Dry
// cells and halos may hold anything, NaN included.
type State[F domain.Float] struct {
	// Thickness is that of the cells (e3t) [m]. It may be a profile: a field of one column, which serves them all.
	// A profile must be in the memory of the host.
	Thickness   domain.Field[F]
	Temperature domain.Field[F] // [degC]
	Salinity    domain.Field[F] // [psu]
	SSH         domain.Field[F] // the sea level, which is 2-D, and is absent under a rigid lid [m]

	// Stretch is the share by which each column is thicker than at rest (r3t). If this 2-D field is present, Thickness
	// is that at rest, and a cell's is Thickness (1 + Stretch). The sums have the bits of an array that was filled so.
	Stretch domain.Field[F]

	Tracers []domain.Field[F] // one for each of [Config.Tracers]
}

// Forcing is the mean flux over one step. Fields are 2-D and positive into the ocean, unless they say otherwise.
// Leave a field out if the model has no such process.
type Forcing[F domain.Float] struct {
	Evaporation domain.Field[F] // evaporation less precipitation (emp), positive out of the ocean [kg m-2 s-1]
	Runoff      domain.Field[F] // water from rivers (rnf) [kg m-2 s-1]
	CavityMelt  domain.Field[F] // water from the ice above the grid's cavities (fwfisf_cav) [kg m-2 s-1]
	ShelfMelt   domain.Field[F] // water from cavities that the grid does not hold (fwfisf_par) [kg m-2 s-1]

	NonSolar   domain.Field[F] // heat through the surface, other than sunlight (qns) [W m-2]
	Solar      domain.Field[F] // sunlight (qsr) [W m-2]
	RunoffHeat domain.Field[F] // heat that comes with Runoff [W m-2]
	CavityHeat domain.Field[F] // heat that comes with CavityMelt [W m-2]
	ShelfHeat  domain.Field[F] // heat that comes with ShelfMelt [W m-2]
	Geothermal domain.Field[F] // heat through the sea floor [W m-2]

	Salt       domain.Field[F] // salt through the surface (sfx) [g m-2 s-1]
	RunoffSalt domain.Field[F] // salt that comes with Runoff [g m-2 s-1]
	ShelfSalt  domain.Field[F] // salt from ice shelves, which only NEMO 3.6 has [g m-2 s-1]

	// With a linear free surface, water that leaves concentrates the tracers. So Evaporation needs these two.
	DilutionHeat domain.Field[F] // Evaporation times the surface temperature [kg degC m-2 s-1]
	DilutionSalt domain.Field[F] // Evaporation times the surface salinity [g m-2 s-1]

	// With a linear free surface, these three 3-D fields give the advected
	// inputs, -sum(A w T) and -sum(A w S), at each column's first wet level.
	Upwelling         domain.Field[F] // the vertical velocity (ww), positive upward [m s-1]
	TemperatureBefore domain.Field[F] // at the time level before the state's (Kbb) [degC]
	SalinityBefore    domain.Field[F] // at that same time level [psu]

	Inputs []domain.Field[F] // one for each of [Config.Inputs], or none
}

// listInputs returns the arrays of a step as the kernel takes them.
func listInputs[F domain.Float](s *State[F], f *Forcing[F], linearSurface bool) kernel.Inputs[F] {
	hasUpwelling := f.Upwelling.Data != nil
	thickness := kernel.Input[F]{Name: "Thickness", Field: s.Thickness, Is3D: true, Required: true}
	thickness.IsProfile = s.Thickness.Columns() == 1 && s.Temperature.Columns() > 1
	if s.Stretch.Data != nil {
		thickness.Name = StretchedThickness
	}
	return [...]kernel.Input[F]{
		thickness,
		{Name: "Temperature", Field: s.Temperature, Is3D: true, Required: true},
		{Name: "Salinity", Field: s.Salinity, Is3D: true, Required: true},
		{Name: "Upwelling", Field: f.Upwelling, Is3D: true},
		{Name: "TemperatureBefore", Field: f.TemperatureBefore, Is3D: true, Required: hasUpwelling},
		{Name: "SalinityBefore", Field: f.SalinityBefore, Is3D: true, Required: hasUpwelling},
		{Name: "Stretch", Field: s.Stretch},
		{Name: "SSH", Field: s.SSH, Term: kernel.TermSurfaceVolume, Required: linearSurface},
		{Name: "Evaporation", Field: f.Evaporation, Term: kernel.TermWaterOut},
		{Name: "Runoff", Field: f.Runoff, Term: kernel.TermWaterIn},
		{Name: "CavityMelt", Field: f.CavityMelt, Term: kernel.TermWaterIn},
		{Name: "ShelfMelt", Field: f.ShelfMelt, Term: kernel.TermWaterIn},
		{Name: "NonSolar", Field: f.NonSolar, Term: kernel.TermHeatFlux},
		{Name: "Solar", Field: f.Solar, Term: kernel.TermHeatFlux},
		{Name: "RunoffHeat", Field: f.RunoffHeat, Term: kernel.TermHeatFlux},
		{Name: "CavityHeat", Field: f.CavityHeat, Term: kernel.TermHeatFlux},
		{Name: "ShelfHeat", Field: f.ShelfHeat, Term: kernel.TermHeatFlux},
		{Name: "Geothermal", Field: f.Geothermal, Term: kernel.TermHeatFlux},
		{Name: "Salt", Field: f.Salt, Term: kernel.TermSaltFlux},
		{Name: "RunoffSalt", Field: f.RunoffSalt, Term: kernel.TermSaltFlux},
		{Name: "ShelfSalt", Field: f.ShelfSalt, Term: kernel.TermSaltFlux},
		{Name: "DilutionHeat", Field: f.DilutionHeat, Term: kernel.TermDilutionHeat},
		{Name: "DilutionSalt", Field: f.DilutionSalt, Term: kernel.TermSaltFlux},
	}
}
