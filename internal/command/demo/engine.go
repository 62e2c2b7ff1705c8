package demo

import (
	"context"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

// An Engine steps an [Ocean] and its budget. All engines give the same bits, because
// each does the following in a step, and rounds every operation on its own:
//
//  1. In every cell, T = h T and S = h S.
//  2. h = M h, T = M T and S = M S, as in Matrix.Mul of package hdiag.
//  3. In every column, the fluxes qt, sfx and emp are Season times the Ocean's, and
//     in its top cell h -= emp Water, T += (qt + Leak leak) Heat and S += sfx Water,
//     with the [StepFactors].
//  4. In every cell with h > 0, T = T / h and S = S / h.
//  5. In every column, ssh = (the sum of h from the top down) - Depth.
//  6. The budget takes the state, with qt as NonSolar, sfx and emp.
type Engine interface {
	Step(ctx context.Context, factors StepFactors) error
	Ledger() hsb.Ledger
	// State returns the arrays on the host. They are valid until the next step.
	State() (hsb.State[float64], error)
	Close() error
}

// StepFactors are the numbers that a step needs beside the Ocean's arrays.
// The struct Ocean in step.cu ends with the same fields.
type StepFactors struct {
	Season float64 // the factor of the three fluxes
	Leak   float64 // the factor of the leak, which is 0 or 1
	Water  float64 // dt / rho0 [m3 s kg-1]
	Heat   float64 // dt / (rho0 cp) [m3 s K J-1]
}

// NewStepFactors returns the factors of a step, counted from 1.
func NewStepFactors(step int, leaking bool) StepFactors {
	constants := hsb.NEMO()
	factors := StepFactors{
		Season: season(step),
		Water:  TimeStep / constants.Rho0,
		Heat:   TimeStep / (constants.Rho0 * constants.Cp),
	}
	if leaking {
		factors.Leak = 1
	}
	return factors
}
