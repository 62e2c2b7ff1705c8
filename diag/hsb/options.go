package hsb

import (
	"errors"
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// Config describes one rank's part of a model. Only Area and Mask are needed.
// A Budget keeps its own copy of the arrays.
type Config struct {
	Area     domain.Field[float64] // the area of each column (e1t e2t), 2-D [m2]
	Mask     *domain.Mask          // the wet cells (tmask)
	Interior *domain.Mask          // This 2-D mask is off on halos and copies. If it is nil, every column counts.

	LinearSurface bool      // whether the cells keep their thickness when the sea level moves
	Constants     Constants // The zero value means those of [NEMO].

	Comm mpp.Comm // This may be nil if there is one rank.
	// Ranks is the number of ranks of a model that has no Comm, and adds
	// [Budget.Integers] itself.
	Ranks int

	Threads   int // how many threads the fused form uses, where 0 means 1
	Backend   Backend
	Summation Summation
	// Device takes the place of the Backend, if it is set. Package cuda has one.
	Device *Device

	// Tracers names the further tracers that have a budget. [Budget.Tracers] gives it.
	Tracers []string
	// Inputs are those beyond the fields of a [Forcing], such as the inflow through an open boundary.
	Inputs []NamedInput
	// MaxOperators is how many different operators the model may mark. Each lengthens the reduction by 2.3 kB.
	MaxOperators int

	// A budget resumes from one of these, on any decomposition.
	Checkpoint []byte // from [Budget.Checkpoint]
	Restart    *Restart
	// StateMayDiffer accepts a state that is not the checkpoint's, as after an
	// ice shelf has moved. The difference then shows as drift.
	StateMayDiffer bool
}

// A Device is a GPU that a budget runs on. Each budget opens it, and [Budget.Close] closes it.
type Device = kernel.Opener

// threads returns how many threads the sums may use.
func (c *Config) threads() int { return max(c.Threads, 1) }

const mostOperators = 1000

// operatorSlots returns MaxOperators, or the nearest number that is allowed.
func (c *Config) operatorSlots() int { return min(max(c.MaxOperators, 0), mostOperators) }

func (c *Config) validate() error {
	switch {
	case c.Backend == "cuda":
		return errors.New("a GPU is chosen by the Device, from package cuda, and not by the Backend")
	case c.Mask == nil:
		return errors.New("the Mask is missing")
	case c.Interior != nil && c.Interior.Grid() != c.Mask.Grid().Surface():
		return fmt.Errorf("the Interior is %v, but the mask calls for %v", c.Interior.Grid(), c.Mask.Grid().Surface())
	case c.Ranks < 0 || c.Ranks > mpp.MaxRanks || c.Ranks > 0 && c.Comm != nil:
		return fmt.Errorf("there must be from 1 to %d Ranks, or else a Comm", mpp.MaxRanks)
	case c.Summation != "" && c.Summation != Exact && c.Summation != DDPDD:
		return errors.New(`the summation must be "exact" or "ddpdd"`)
	case c.MaxOperators != c.operatorSlots():
		return fmt.Errorf("MaxOperators is %d; give a number from 0 to %d", c.MaxOperators, mostOperators)
	case c.Summation == DDPDD && len(c.Tracers)+len(c.Inputs)+c.MaxOperators > 0:
		return errNotStaged
	}
	return checkNames(c.Tracers, c.Inputs)
}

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

// These are the back ends. The empty string means Auto.
const (
	Auto Backend = "auto" // the fastest that this machine has
	Go   Backend = "go"   // plain Go
	SIMD Backend = "simd" // AVX-512, AVX2 or NEON
)

// A Summation is a way to add up the cells.
type Summation string

// These are the summations. The empty string means Exact.
const (
	Exact Summation = "exact" // the fused form
	DDPDD Summation = "ddpdd" // the staged form, whose last bits depend on the layout
)
