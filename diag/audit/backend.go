package audit

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/gpukernel"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
)

// A backend is the device that does the column sums, and a pool of the memory that it works in.
type backend struct {
	device kernel.Device

	mu   sync.Mutex
	idle []*workspace
}

func openBackend(name string) (*backend, error) {
	device, err := openDevice(name)
	if err != nil {
		return nil, err
	}
	return &backend{device: device}, nil
}

// openDevice takes a GPU only if it is named, because the processor sums a slab in less time than it takes to send it.
func openDevice(name string) (kernel.Device, error) {
	if name != "cuda" {
		isa, err := kernel.Choose(name)
		return kernel.Processor{ISA: isa}, err
	}
	device, err := gpukernel.Open(0, 0)
	if err != nil {
		return nil, fmt.Errorf("%w; leave out --backend cuda, as the processor gives the same bits", err)
	}
	return device, nil
}

// explain returns the error of a sweep. A failure of the device comes first, because it makes all the sums wrong.
func (b *backend) explain(err error) error { return cmp.Or(b.device.Err(), err) }

func (b *backend) close() {
	_ = b.device.Close() // All the results are on the host, so an error here cannot change them.
}

// A workspace is the kernel's memory for one band.
type workspace struct {
	*backend
	block   kernel.Block
	columns *kernel.Columns
	spare   []*kernel.Columns // Layers borrow these.
}

// workspace returns a workspace for a box of a rank, with its sums at zero. Call release when it is done with.
func (b *backend) workspace(r *rank, mask *domain.Mask, box domain.Box) *workspace {
	b.mu.Lock()
	w := pop(&b.idle)
	b.mu.Unlock()
	if w == nil {
		w = &workspace{backend: b, columns: b.device.NewColumns()}
	}
	w.block.Load(mask, r.area, r.local(box))
	w.restart(w.columns)
	return w
}

// restart sets some running sums to zero for the workspace's block.
func (w *workspace) restart(c *kernel.Columns) { c.Start(&w.block) }

// release returns the workspace to the pool.
func (w *workspace) release() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.idle = append(w.idle, w)
}

// borrow returns more running sums, which are at zero. Call giveBack when they are done with.
func (w *workspace) borrow() *kernel.Columns {
	c := pop(&w.spare)
	if c == nil {
		c = w.device.NewColumns()
	}
	w.restart(c)
	return c
}

func (w *workspace) giveBack(c *kernel.Columns) { w.spare = append(w.spare, c) }

// pop removes and returns the last entry of a stack. It returns nil if the stack is empty.
func pop[T any](stack *[]*T) *T {
	n := len(*stack)
	if n == 0 {
		return nil
	}
	last := (*stack)[n-1]
	*stack = (*stack)[:n-1]
	return last
}
