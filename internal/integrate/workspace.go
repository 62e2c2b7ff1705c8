package integrate

import (
	"sync"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
)

// A workspacePool keeps the kernel's memory from one band to the next. It is safe for concurrent use.
type workspacePool struct {
	device kernel.Device

	mu   sync.Mutex
	idle []*workspace
}

// A workspace is the kernel's memory for one band.
type workspace struct {
	pool  *workspacePool
	box   domain.Box // on the global grid
	block kernel.Block
	spare []*kernel.Columns
}

// take returns a workspace for a box of a subdomain, with one of the subdomain's masks.
func (p *workspacePool) take(sub *subdomain, mask *domain.Mask, box domain.Box) *workspace {
	p.mu.Lock()
	w := pop(&p.idle)
	p.mu.Unlock()
	if w == nil {
		w = &workspace{pool: p}
	}
	w.box = box
	w.block.Load(mask, sub.area, sub.local(box))
	return w
}

// release returns the workspace to its pool.
func (w *workspace) release() {
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	w.pool.idle = append(w.pool.idle, w)
}

// takeSums returns running sums for the band, which are at zero.
func (w *workspace) takeSums() *kernel.Columns {
	sums := pop(&w.spare)
	if sums == nil {
		sums = w.pool.device.NewColumns()
	}
	sums.Start(&w.block)
	return sums
}

// releaseSums keeps running sums that are done with for the next use.
func (w *workspace) releaseSums(sums *kernel.Columns) { w.spare = append(w.spare, sums) }

// position returns the place on the global grid of column c of the band.
func (w *workspace) position(c int) (i, j int) {
	return w.box.I0 + c%w.box.Nx(), w.box.J0 + c/w.box.Nx()
}

// countFill returns how many wet columns of a 2-D field hold a fill value, and the first of them.
func (w *workspace) countFill(values []float64) (count, first int) {
	for c, x := range values {
		if !field.IsFill(x) || !w.block.WetColumn(c) {
			continue
		}
		if count == 0 {
			first = c
		}
		count++
	}
	return count, first
}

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
