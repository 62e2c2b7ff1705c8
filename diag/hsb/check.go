package hsb

import (
	"errors"
	"fmt"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
)

// A CellError reports NaN, an infinity or a fill value in a wet cell, or a negative
// thickness there. A fill value is any of magnitude 1e19 or more.
type CellError struct {
	Field   string // as it is named in State or Forcing
	I, J, K int    // the place in this rank's array, counted from 0
	Value   float64
}

// StretchedThickness is the Field of a [CellError] if the value is a thickness that was formed with a Stretch.
const StretchedThickness = "Thickness (1 + Stretch)"

func (e *CellError) Error() string { return "hsb: " + (*kernel.CellError)(e).Error() }

// publicError turns the kernel's report of a bad cell into a [CellError]. It returns any other error as it is.
func publicError(err error) error {
	if cell, ok := errors.AsType[*kernel.CellError](err); ok {
		return (*CellError)(cell)
	}
	return err
}

// checkShapes checks that every required input is present, and that every input that is present fits the grid.
func checkShapes[F domain.Float](inputs *kernel.Inputs[F], g domain.Grid) error {
	for n := range inputs {
		in := &inputs[n]
		var err error
		switch {
		case in.IsProfile:
			err = checkProfile(in.Field, g.Nz)
		case in.Present() && in.Is3D:
			err = checkShape(in.Name, in.Field, g)
		case in.Present():
			err = checkShape(in.Name, in.Field, g.Surface())
		case in.Required:
			err = fmt.Errorf("hsb: %s is missing", in.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkProfile checks every level, wet or not.
func checkProfile[F domain.Float](profile domain.Field[F], levels int) error {
	if err := checkShape("the profile of Thickness", profile, domain.Grid{Nx: 1, Ny: 1, Nz: levels}); err != nil {
		return err
	}
	for k, thickness := range profile.Data {
		if kernel.UnusableThickness(float64(thickness)) {
			return &CellError{Field: "Thickness", K: k, Value: float64(thickness)}
		}
	}
	return nil
}

var (
	errNoDilution = errors.New("hsb: with a linear free surface, evaporation concentrates the tracers, but the " +
		"fluxes for that are missing; give DilutionHeat and DilutionSalt (from C, emp_x_sst and emp_x_sss), which " +
		"are the evaporation times the top cell's tracers as the model applied them")
	errNotStaged = errors.New("the staged form takes no stretch, profile, further tracers, named inputs, " +
		"marks or steps without a state; use the exact summation")
)

// checkForcing checks what the shapes of the fluxes do not show.
func checkForcing[F domain.Float](f *Forcing[F], linearSurface bool) error {
	if linearSurface && f.Evaporation.Data != nil && (f.DilutionHeat.Data == nil || f.DilutionSalt.Data == nil) {
		return errNoDilution
	}
	return nil
}

func checkShape[F domain.Float](name string, f domain.Field[F], want domain.Grid) error {
	if f.Grid != want || len(f.Data) != want.Cells() {
		return fmt.Errorf("hsb: %s is %v with %d values, but the mask calls for %v", name, f.Grid, len(f.Data), want)
	}
	return nil
}

// wetInterior checks an area and a mask, and returns the cells that count.
func wetInterior(area domain.Field[float64], mask, interior *domain.Mask, g domain.Grid) (*domain.Mask, error) {
	if mask == nil || mask.Grid() != g {
		return nil, fmt.Errorf("hsb: the new mask must be %v", g)
	}
	if err := checkShape("Area", area, g.Surface()); err != nil {
		return nil, err
	}
	wet := mask.Within(interior)
	for n, a := range area.Data {
		i, j := n%area.Nx, n/area.Nx
		usable := a >= 0 && a < kernel.FillMagnitude
		if !usable && wet.WetColumn(i, j) {
			return nil, &CellError{Field: "Area", I: i, J: j, Value: a}
		}
	}
	return wet, nil
}
