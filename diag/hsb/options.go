package hsb

import (
	"errors"
	"fmt"
	"math"
)

// Constants turn volume times tracer into joules and kilograms.
type Constants struct {
	Rho0 float64 // reference density [kg m-3]
	Cp   float64 // specific heat (rcp) [J kg-1 K-1]
}

// NEMO returns the constants of every NEMO release from 3.6 to 5.0.
func NEMO() Constants { return Constants{Rho0: 1026, Cp: 3991.86795711963} }

func (c Constants) validate() error {
	if !(c.Rho0 > 0 && c.Cp > 0) || math.IsInf(c.Rho0*c.Cp, 0) {
		return fmt.Errorf("rho0 (%g) and cp (%g) must be positive and finite", c.Rho0, c.Cp)
	}
	return nil
}

// A Backend is the code that runs the fused form. All give the same bits.
type Backend string

// The back ends. The empty string means Auto.
const (
	Auto Backend = "auto" // the fastest that this machine has
	Go   Backend = "go"   // plain Go
	SIMD Backend = "simd" // AVX-512 or AVX2
)

// A Summation is a way to add up the cells.
type Summation string

// The summations. The empty string means Exact.
const (
	Exact Summation = "exact" // the fused form
	DDPDD Summation = "ddpdd" // the staged form, whose last bits depend on the layout
)

func (s Summation) validate() error {
	if s != "" && s != Exact && s != DDPDD {
		return errors.New(`the summation must be "exact" or "ddpdd"`)
	}
	return nil
}
