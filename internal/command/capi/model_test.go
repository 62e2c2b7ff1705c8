package capi

import (
	"cmp"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
)

// The pool has 3x2 inner columns of 1e6 m2, and two levels.
var pool = domain.Grid{Nx: 5, Ny: 4, Nz: 2}

func flat[F domain.Float](x F) Array { return arrayOf(domain.NewField(pool.Surface(), x)) }
func deep[F domain.Float](x F) Array { return arrayOf(domain.NewField(pool, x)) }

func poolState[F domain.Float]() State {
	return State{E3t: deep[F](10), Temperature: deep[F](5), Salinity: deep[F](30)}
}

func newPool(t *testing.T) *Model {
	m, err := New(pool, 1, 1)
	must(t, err, m.Put("tmask", deep[float32](1)), m.Put("e1e2t", flat(1e6)), m.Set("rho0", 1000), m.Set("cp", 4000))
	return m
}

func startedPool[F domain.Float](t *testing.T) *Model {
	m := newPool(t)
	must(t, m.Start(poolState[F]()), m.Finish())
	return m
}

func expect(t *testing.T, m *Model, name string, want float64) {
	t.Helper()
	if got, err := m.Get(name); got != want || err != nil {
		t.Errorf("%s is %v (%v), want %v", name, got, err, want)
	}
}

func says(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error that says %q", err, words)
	}
}

func TestEachFluxGoesToItsQuantityOnce(t *testing.T) {
	const mass = 3 * 6e6 * 100 / 1000
	for want, names := range map[[3]float64]string{
		{-mass, 0, 0}: "emp", {mass, 0, 0}: "rnf fwfisf_cav fwfisf_par", {0, mass, 0}: "emp_x_sst",
		{0, mass / 4000, 0}: "qns qsr hflx_rnf hflx_isf_cav hflx_isf_par hfgeou", {0, 0, mass}: "sfx sflx_rnf sflx_isf emp_x_sss",
	} {
		for name := range strings.FieldsSeq(names) {
			m, s := startedPool[float64](t), poolState[float64]()
			wide := domain.NewField(domain.Grid{Nx: 3, Ny: 2, Nz: 1}, float32(3)).Sub(domain.Box{I1: 3, J1: 2}.Grow(3))
			must(t, m.Put(name, arrayOf(wide)), m.Step(100, s), m.Finish())
			says(t, m.Step(100, s), name+" was given before")
			says(t, m.Finish(), "give it at every step")
			for q, result := range []string{"frc_v", "frc_t", "frc_s"} {
				expect(t, m, result, want[q])
			}
		}
	}
}

func TestANewMaskTakesEffect(t *testing.T) {
	m, interior := newPool(t), domain.NewField(pool.Surface(), 1.0)
	tmask := domain.NewField(pool, 1.0)
	interior.Set(1, 1, 0, 0) // a copy
	interior.Set(2, 2, 0, 0) // under ice
	tmask.Set(2, 2, 0, 0)
	tmask.Set(2, 2, 1, 0)
	must(t, m.Put("tmask", arrayOf(tmask)), m.Put("tmask_i", arrayOf(interior)), m.Start(poolState[float64]()), m.Finish())
	expect(t, m, "volume_m3", 4*2e7)
	must(t, m.Put("tmask", deep(1.0)), m.Step(1, poolState[float64]()), m.Finish())
	expect(t, m, "volume_m3", 5*2e7)
	must(t, m.Put("tmask_i", flat(1.0)), m.Step(1, poolState[float64]()), m.Finish())
	expect(t, m, "volume_m3", 6*2e7)
}

func TestMistakesInAStepFailItsSumAndLoseNothing(t *testing.T) {
	step := func(spoil func(*State)) func(*Model) error {
		return func(m *Model) error {
			s := poolState[float32]()
			spoil(&s)
			return m.Step(1, s)
		}
	}
	for words, mistake := range map[string]func(*Model) error{
		`did you mean "qsr"`:     func(m *Model) error { return m.Put("QSR", flat[float32](1)) },
		"given twice":            func(m *Model) error { return cmp.Or(m.Put("qsr", flat[float32](1)), m.Put("qsr", flat[float32](1))) },
		"the state is float32":   func(m *Model) error { return m.Put("qsr", flat(1.0)) },
		"qsr has the shape (5,4": func(m *Model) error { return m.Put("qsr", deep[float32](1)) },
		"qsr is missing":         func(m *Model) error { return m.Put("qsr", Array{}) },
		"qsr is NaN in the wet cell i=1, j=1": func(m *Model) error {
			return m.Put("qsr", arrayOf(domain.NewField(domain.Grid{Nx: 3, Ny: 2, Nz: 1}, float32(math.NaN()))))
		},
		"only 0 and 1":           func(m *Model) error { return m.Put("tmask", deep(0.5)) },
		"rho0 comes too late":    func(m *Model) error { return m.Set("rho0", 1) },
		"e3t_ini comes too late": func(m *Model) error { return m.Put("e3t_ini", deep(1.0)) },
		"started already":        func(m *Model) error { return m.Start(poolState[float32]()) },
		"in one precision":       step(func(s *State) { s.Salinity = deep(1.0) }),
		"precision of e3t is 2":  step(func(s *State) { s.E3t.Precision = 2 }),
		"e3t has the shape":      step(func(s *State) { s.E3t.Shape = [5]int{4, 5, 2} }),
		"no field's":             step(func(s *State) { s.E3t.Shape = [5]int{5, -4, 2} }),
		"ts has the shape":       step(func(s *State) { *s = State{E3t: s.E3t, TS: s.E3t} }),
		"either ts":              step(func(s *State) { s.TS = s.E3t }),
		"Kbb is 0":               step(func(s *State) { s.WW = s.E3t }),
	} {
		m := startedPool[float32](t)
		_ = mistake(m)
		if !m.pending {
			_ = m.Step(1, poolState[float32]())
		}
		says(t, m.Finish(), words)
		must(t, m.Put("tmask", deep(1.0)), m.Put("qsr", flat[float32](0)), m.Step(7, poolState[float32]()), m.Finish())
		expect(t, m, "elapsed_s", 7)
		expect(t, m, "frc_t", 0)
	}
}

func TestMistakesBeforeTheStartFailIt(t *testing.T) {
	for words, mistake := range map[string]func(*Model) error{
		"whole number from 1":  func(m *Model) error { return m.Set("threads", 0) },
		"must be positive":     func(m *Model) error { return cmp.Or(m.Set("rho0", 0), m.Set("cp", 0)) },
		"no setting":           func(m *Model) error { return m.Set("rh0", 1) },
		"restart lacks frc_v":  func(m *Model) error { return m.Put("e3t_ini", deep(1.0)) },
		"no such file":         func(m *Model) error { return m.Load(filepath.Join(t.TempDir(), "absent")) },
		"other kind of data (": func(m *Model) error { return m.Load("model.go") },
		"cut short":            func(m *Model) error { return m.Restore(nil) },
		"e1e2t is -1":          func(m *Model) error { return m.Put("e1e2t", flat(-1.0)) },
		"needs the sea level": func(m *Model) error {
			return cmp.Or(m.Set("frc_v", 0), m.Set("frc_t", 0), m.Set("frc_s", 0), m.Set("elapsed_s", 0))
		},
	} {
		m := newPool(t)
		_ = mistake(m)
		for range 2 { // trying again does not mend it
			_ = m.Start(poolState[float64]())
			says(t, m.Finish(), words)
		}
		_, err := m.Get("heat_J")
		says(t, err, "has not started")
	}
	for _, size := range [][3]int{{5, 2, 1}, {5, -1, 1}, {-5, 0, 1}, {5, 1, 0}} {
		m, err := New(domain.Grid{Nx: size[0], Ny: 4, Nz: 2}, size[1], size[2])
		_, _ = m.Put("tmask", deep(1.0)), m.Step(1, poolState[float64]())
		if words, _ := m.Integers(); err == nil || words == nil || m.Finish() == nil {
			t.Errorf("%v is taken, or leaves other ranks waiting", size)
		}
	}
}

func TestNoStaleResultIsGiven(t *testing.T) {
	m := startedPool[float64](t)
	must(t, m.Step(1, poolState[float64]()))
	_, err := m.Get("heat_J")
	says(t, err, "not finished")
	says(t, m.Step(1, poolState[float64]()), "not finished")
	must(t, m.Finish())
	says(t, m.Finish(), "no sum")
	says(t, m.Step(1, poolState[float64]()), "not finished") // as a step has been lost
}

func TestStepAllocatesNothing(t *testing.T) {
	m, s, flux := startedPool[float64](t), poolState[float64](), flat(1.0)
	if n := testing.AllocsPerRun(50, func() {
		_, _, _ = m.Put("qns", flux), m.Step(1, s), m.Finish()
		_, _ = m.Get("bgtemper")
	}); n != 0 {
		t.Errorf("%g allocations a step", n)
	}
	expect(t, m, "elapsed_s", 51)
}
