package hsb

import (
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/kernel/terms"
)

// A State is the ocean at one time level (Kmm), on this rank's subdomain. Dry
// cells and halos may hold anything, NaN included.
type State[F domain.Float] struct {
	Thickness   domain.Field[F] // e3t [m]
	Temperature domain.Field[F] // [degC]
	Salinity    domain.Field[F] // [psu]
	SSH         domain.Field[F] // sea level, 2-D; absent under a rigid lid [m]
}

// Forcing is the mean flux over one step. Fields are 2-D unless they say
// otherwise, positive into the ocean unless they say otherwise, and are left
// out when the model has no such process.
type Forcing[F domain.Float] struct {
	Evaporation domain.Field[F] // less precipitation (emp), out of the ocean [kg m-2 s-1]
	Runoff      domain.Field[F] // rnf [kg m-2 s-1]
	CavityMelt  domain.Field[F] // fwfisf_cav [kg m-2 s-1]
	ShelfMelt   domain.Field[F] // from cavities that the grid does not hold (fwfisf_par) [kg m-2 s-1]

	NonSolar   domain.Field[F] // qns [W m-2]
	Solar      domain.Field[F] // qsr [W m-2]
	RunoffHeat domain.Field[F] // [W m-2]
	CavityHeat domain.Field[F] // [W m-2]
	ShelfHeat  domain.Field[F] // [W m-2]
	Geothermal domain.Field[F] // [W m-2]

	Salt       domain.Field[F] // sfx [g m-2 s-1]
	RunoffSalt domain.Field[F] // [g m-2 s-1]
	ShelfSalt  domain.Field[F] // NEMO 3.6 only [g m-2 s-1]

	// With a linear free surface, water that leaves concentrates the tracers.
	DilutionHeat domain.Field[F] // emp T [kg degC m-2 s-1]
	DilutionSalt domain.Field[F] // emp S [g m-2 s-1]

	// With a linear free surface, these three 3-D fields give the advected
	// inputs, -sum(A w T) and -sum(A w S), at each column's first wet level.
	Upwelling         domain.Field[F] // ww, upward [m s-1]
	TemperatureBefore domain.Field[F] // at Kbb [degC]
	SalinityBefore    domain.Field[F] // at Kbb [psu]
}

func inputs[F domain.Float](s *State[F], f *Forcing[F], linear bool) [terms.NumInputs]terms.Input[F] {
	advected := f.Upwelling.Data != nil
	return [...]terms.Input[F]{
		{Name: "Thickness", Field: s.Thickness, Deep: true, Required: true},
		{Name: "Temperature", Field: s.Temperature, Deep: true, Required: true},
		{Name: "Salinity", Field: s.Salinity, Deep: true, Required: true},
		{Name: "Upwelling", Field: f.Upwelling, Deep: true},
		{Name: "TemperatureBefore", Field: f.TemperatureBefore, Deep: true, Required: advected},
		{Name: "SalinityBefore", Field: f.SalinityBefore, Deep: true, Required: advected},
		{Name: "SSH", Field: s.SSH, Term: terms.SurfaceVolume, Required: linear},
		{Name: "Evaporation", Field: f.Evaporation, Term: terms.WaterOut},
		{Name: "Runoff", Field: f.Runoff, Term: terms.WaterIn},
		{Name: "CavityMelt", Field: f.CavityMelt, Term: terms.WaterIn},
		{Name: "ShelfMelt", Field: f.ShelfMelt, Term: terms.WaterIn},
		{Name: "NonSolar", Field: f.NonSolar, Term: terms.HeatFlux},
		{Name: "Solar", Field: f.Solar, Term: terms.HeatFlux},
		{Name: "RunoffHeat", Field: f.RunoffHeat, Term: terms.HeatFlux},
		{Name: "CavityHeat", Field: f.CavityHeat, Term: terms.HeatFlux},
		{Name: "ShelfHeat", Field: f.ShelfHeat, Term: terms.HeatFlux},
		{Name: "Geothermal", Field: f.Geothermal, Term: terms.HeatFlux},
		{Name: "Salt", Field: f.Salt, Term: terms.SaltFlux},
		{Name: "RunoffSalt", Field: f.RunoffSalt, Term: terms.SaltFlux},
		{Name: "ShelfSalt", Field: f.ShelfSalt, Term: terms.SaltFlux},
		{Name: "DilutionHeat", Field: f.DilutionHeat, Term: terms.DilutionHeat},
		{Name: "DilutionSalt", Field: f.DilutionSalt, Term: terms.SaltFlux},
	}
}

func checkShapes[F domain.Float](inputs *[terms.NumInputs]terms.Input[F], g domain.Grid) (err error) {
	for n := 0; n < terms.NumInputs && err == nil; n++ {
		switch in := &inputs[n]; {
		case in.Present() && in.Deep:
			err = checkShape(in.Name, in.Field, g)
		case in.Present():
			err = checkShape(in.Name, in.Field, g.Surface())
		case in.Required:
			err = fmt.Errorf("hsb: %s is missing", in.Name)
		}
	}
	return err
}

func checkShape[F domain.Float](name string, f domain.Field[F], want domain.Grid) error {
	if f.Grid != want || len(f.Data) != want.Cells() {
		return fmt.Errorf("hsb: %s is %v with %d values, but the mask calls for %v", name, f.Grid, len(f.Data), want)
	}
	return nil
}

// A CellError reports NaN, an infinity or a fill value in a wet cell. A fill
// value is any of magnitude 1e19 or more.
type CellError struct {
	Field   string // as named in State or Forcing
	I, J, K int    // in this rank's array, from 0
	Value   float64
}

func (e *CellError) Error() string {
	return fmt.Sprintf("hsb: %s is %g in the wet cell i=%d, j=%d, k=%d (counting from 1)", e.Field, e.Value, e.I+1, e.J+1, e.K+1)
}

// unusable reports whether v is NaN, an infinity or a fill value.
func unusable(v float64) bool { return !(math.Abs(v) < kernel.FillMagnitude) }

// findBadCell returns the first unusable value that a step reads, if any.
func findBadCell[F domain.Float](wet *domain.Mask, inputs *[terms.NumInputs]terms.Input[F]) error {
	for n, in := range inputs {
		for at, v := range in.Field.Data {
			if !unusable(float64(v)) {
				continue
			}
			g := in.Field.Grid
			i, j, k := at%g.Nx, at/g.Nx%g.Ny, at/g.Columns()
			top, bottom := wet.Span(i, j)
			read := bottom > 0 && (!in.Deep || k == top)
			if read || n <= terms.InSalinity && wet.Wet(i, j, k) {
				return &CellError{in.Name, i, j, k, float64(v)}
			}
		}
	}
	return nil
}
