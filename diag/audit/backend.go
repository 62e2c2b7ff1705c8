package audit

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/gpukernel"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
)

// A backend is where the kernel runs, and the memory that it works in.
type backend struct {
	isa  kernel.ISA
	card *gpukernel.Card // nil for the processor

	mu   sync.Mutex
	idle []*workspace
}

// openBackend never takes a GPU unless it is named: the processor sums a slab in
// less time than it takes to send.
func openBackend(name string) (*backend, error) {
	if name != "cuda" {
		isa, err := kernel.Choose(name)
		return &backend{isa: isa}, err
	}
	card, err := gpukernel.OpenCard(0)
	if err != nil {
		return nil, fmt.Errorf("%w; leave out --backend cuda, as the processor gives the same bits", err)
	}
	return &backend{card: card}, nil
}

func (b *backend) name(staged bool) string {
	switch {
	case b.card != nil:
		return "cuda"
	case staged:
		return kernel.Portable.String()
	}
	return b.isa.String()
}

// explain returns the error of a sweep. A GPU's comes first, as it voids the sums.
func (b *backend) explain(err error) error {
	if b.card == nil {
		return err
	}
	return cmp.Or(b.card.Err(), err)
}

func (b *backend) close() {
	if b.card != nil {
		_ = b.card.Close() // the results are in
	}
}

// A workspace is the kernel's memory for one band.
type workspace struct {
	*backend
	block   kernel.Block
	columns kernel.Columns
	spare   []*kernel.Columns // for layers
}

func (b *backend) workspace(r *rank, mask *domain.Mask, box domain.Box) *workspace {
	b.mu.Lock()
	w, found := pop(&b.idle)
	b.mu.Unlock()
	if !found {
		w = &workspace{backend: b, columns: b.newColumns()}
	}
	w.block.Load(mask, r.area, r.local(box))
	w.restart(&w.columns)
	return w
}

func (b *backend) newColumns() kernel.Columns {
	if b.card == nil {
		return kernel.Columns{}
	}
	return kernel.Columns{Remote: b.card.NewColumns()}
}

func (w *workspace) restart(c *kernel.Columns) { c.Start(w.isa, &w.block) }

func (w *workspace) release() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.idle = append(w.idle, w)
}

func (w *workspace) borrow() *kernel.Columns {
	c, found := pop(&w.spare)
	if !found {
		c = new(w.newColumns())
	}
	w.restart(c)
	return c
}

func (w *workspace) giveBack(c *kernel.Columns) { w.spare = append(w.spare, c) }

func pop[T any](stack *[]T) (last T, found bool) {
	if n := len(*stack); n > 0 {
		last, *stack, found = (*stack)[n-1], (*stack)[:n-1], true
	}
	return last, found
}
