package cuda_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/diag/hsb/cuda"
	"github.com/hsbdiag/hsbdiag/domain"
)

// A model sums its budget on a GPU if there is one, and goes on with its own work in the meantime.
func Example() {
	grid := domain.Grid{Nx: 4, Ny: 3, Nz: 2}
	state := hsb.State[float32]{
		Thickness:   domain.NewField[float32](grid, 10),
		Temperature: domain.NewField[float32](grid, 15),
		Salinity:    domain.NewField[float32](grid, 35),
	}
	config := hsb.Config{
		Area:   domain.NewField(grid.Surface(), 1e8),
		Mask:   domain.MaskOf(state.Thickness),
		Device: cuda.GPU(0, 0),
	}
	budget, err := hsb.New(config, state)
	if errors.Is(err, cuda.ErrUnavailable) {
		config.Device = nil
		budget, err = hsb.New(config, state)
	}
	if err != nil {
		log.Fatal(err)
	}

	if err := budget.Submit(3600, state, hsb.Forcing[float32]{}); err != nil {
		log.Fatal(err)
	}
	clear(state.Temperature.Data) // The model may change its arrays again.
	if err := budget.Collect(); err != nil {
		log.Fatal(err)
	}
	if err := budget.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(budget.Ledger().Now.Heat.Hi, "degC m3")
	// Output: 3.6e+11 degC m3
}
