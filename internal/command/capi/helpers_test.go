package capi

import (
	"strings"
	"testing"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/domain"
)

// The pool is a small ocean. It has 3x2 inner columns of 1e6 m2, two levels, and a halo of 1.
var (
	pool      = domain.Grid{Nx: 5, Ny: 4, Nz: 2}
	poolInner = domain.Grid{Nx: 3, Ny: 2, Nz: 1} // This is one level with no halo.
)

func arrayOf[F domain.Float](f domain.Field[F]) Array {
	return Array{Values: unsafe.Pointer(&f.Data[0]), Precision: precisionOf[F](), Shape: [maxRank]int{f.Nx, f.Ny, f.Nz}}
}

// uniform2D and uniform3D return an array of the pool that has one value everywhere.
func uniform2D[F domain.Float](x F) Array { return arrayOf(domain.NewField(pool.Surface(), x)) }
func uniform3D[F domain.Float](x F) Array { return arrayOf(domain.NewField(pool, x)) }

func poolState[F domain.Float]() State {
	return State{E3t: uniform3D[F](10), Temperature: uniform3D[F](5), Salinity: uniform3D[F](30)}
}

func newPool(t *testing.T) *Model {
	m, err := New(pool, 1, 1)
	must(t, err)
	must(t, m.Put("tmask", uniform3D[float32](1)))
	must(t, m.Put("e1e2t", uniform2D(1e6)))
	must(t, m.Set("rho0", 1000))
	must(t, m.Set("cp", 4000))
	return m
}

func startedPool[F domain.Float](t *testing.T) *Model {
	m := newPool(t)
	mustStart(t, m, poolState[F]())
	return m
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// mustStart starts a model of one rank, and finishes the sum.
func mustStart(t *testing.T, m *Model, s State) {
	t.Helper()
	must(t, m.Start(s))
	must(t, m.Finish())
}

// mustStep takes a step of a model of one rank, and finishes the sum.
func mustStep(t *testing.T, m *Model, dt float64, s State) {
	t.Helper()
	must(t, m.Step(dt, s))
	must(t, m.Finish())
}

func checkResult(t *testing.T, m *Model, name string, want float64) {
	t.Helper()
	if got, err := m.Get(name); got != want || err != nil {
		t.Errorf("%s is %v (%v), want %v", name, got, err, want)
	}
}

func checkError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error that says %q", err, words)
	}
}
