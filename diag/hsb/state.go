package hsb

import (
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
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

// A term is one of the global sums of a step.
type term int

const (
	termArea term = iota
	termVolume
	termHeat
	termSalt
	termSurfaceVolume
	termSurfaceHeat
	termSurfaceSalt

	termWaterOut     // [kg s-1]
	termWaterIn      // [kg s-1]
	termHeatFlux     // [W]
	termDilutionHeat // [kg degC s-1]
	termSaltFlux     // [g s-1]
	termUpwelledHeat // [degC m3 s-1]
	termUpwelledSalt // [psu m3 s-1]

	termVolumeChange // of the staged form, whose heat and salt are changes too
	numTerms

	numContents = termSurfaceSalt + 1
)

// An input is an array of a State or Forcing, with what is expected of it.
type input[F domain.Float] struct {
	name     string
	field    domain.Field[F]
	deep     bool // 3-D
	required bool
	term     term // that a 2-D field adds to
}

// Places in the list of inputs. The 2-D fields start at inSSH.
const (
	inThickness = iota
	inTemperature
	inSalinity
	inUpwelling
	inTemperatureBefore
	inSalinityBefore
	inSSH

	numInputs = 22
)

func inputs[F domain.Float](s *State[F], f *Forcing[F], linear bool) [numInputs]input[F] {
	advected := f.Upwelling.Data != nil
	return [...]input[F]{
		{name: "Thickness", field: s.Thickness, deep: true, required: true},
		{name: "Temperature", field: s.Temperature, deep: true, required: true},
		{name: "Salinity", field: s.Salinity, deep: true, required: true},
		{name: "Upwelling", field: f.Upwelling, deep: true},
		{name: "TemperatureBefore", field: f.TemperatureBefore, deep: true, required: advected},
		{name: "SalinityBefore", field: f.SalinityBefore, deep: true, required: advected},
		{name: "SSH", field: s.SSH, term: termSurfaceVolume, required: linear},
		{name: "Evaporation", field: f.Evaporation, term: termWaterOut},
		{name: "Runoff", field: f.Runoff, term: termWaterIn},
		{name: "CavityMelt", field: f.CavityMelt, term: termWaterIn},
		{name: "ShelfMelt", field: f.ShelfMelt, term: termWaterIn},
		{name: "NonSolar", field: f.NonSolar, term: termHeatFlux},
		{name: "Solar", field: f.Solar, term: termHeatFlux},
		{name: "RunoffHeat", field: f.RunoffHeat, term: termHeatFlux},
		{name: "CavityHeat", field: f.CavityHeat, term: termHeatFlux},
		{name: "ShelfHeat", field: f.ShelfHeat, term: termHeatFlux},
		{name: "Geothermal", field: f.Geothermal, term: termHeatFlux},
		{name: "Salt", field: f.Salt, term: termSaltFlux},
		{name: "RunoffSalt", field: f.RunoffSalt, term: termSaltFlux},
		{name: "ShelfSalt", field: f.ShelfSalt, term: termSaltFlux},
		{name: "DilutionHeat", field: f.DilutionHeat, term: termDilutionHeat},
		{name: "DilutionSalt", field: f.DilutionSalt, term: termSaltFlux},
	}
}

func (in *input[F]) present() bool { return in.field.Data != nil }

func checkShapes[F domain.Float](inputs *[numInputs]input[F], g domain.Grid) (err error) {
	for n := 0; n < numInputs && err == nil; n++ {
		switch in := &inputs[n]; {
		case in.present() && in.deep:
			err = checkShape(in.name, in.field, g)
		case in.present():
			err = checkShape(in.name, in.field, g.Surface())
		case in.required:
			err = fmt.Errorf("hsb: %s is missing", in.name)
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
func findBadCell[F domain.Float](wet *domain.Mask, inputs *[numInputs]input[F]) error {
	for n, in := range inputs {
		for at, v := range in.field.Data {
			if !unusable(float64(v)) {
				continue
			}
			g := in.field.Grid
			i, j, k := at%g.Nx, at/g.Nx%g.Ny, at/g.Columns()
			top, bottom := wet.Span(i, j)
			read := bottom > 0 && (!in.deep || k == top)
			if read || n <= inSalinity && wet.Wet(i, j, k) {
				return &CellError{in.name, i, j, k, float64(v)}
			}
		}
	}
	return nil
}
