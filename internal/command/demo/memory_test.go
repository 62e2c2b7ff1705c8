package demo

import (
	"runtime/debug"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
)

func TestASizeThatWillNotFitIsRefused(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(512 << 20))
	o := smallOptions()
	o.Size = domain.Grid{Nx: 362, Ny: 332, Nz: 40}
	if err := o.checkMemory(); err != nil {
		t.Error(err)
	}
	o.Size.Nz = 75
	if err := o.checkMemory(); err == nil || !strings.Contains(err.Error(), "--size 362x332x75 needs about") {
		t.Errorf("got %v", err)
	}
}
