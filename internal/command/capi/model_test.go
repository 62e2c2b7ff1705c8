package capi

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
)

func TestEachFluxGoesToItsQuantityOnce(t *testing.T) {
	const flux, area, dt, rho0, cp = 3, 6e6, 100, 1000, 4000
	const input = flux * area * dt / rho0
	for _, c := range []struct {
		names              []string
		volume, heat, salt float64
	}{
		{names: []string{"emp"}, volume: -input},
		{names: []string{"rnf", "fwfisf_cav", "fwfisf_par"}, volume: input},
		{names: []string{"emp_x_sst"}, heat: input},
		{names: []string{"qns", "qsr", "hflx_rnf", "hflx_isf_cav", "hflx_isf_par", "hfgeou"}, heat: input / cp},
		{names: []string{"sfx", "sflx_rnf", "sflx_isf", "emp_x_sss"}, salt: input},
	} {
		for _, name := range c.names {
			m := startedPool[float64](t)
			state := poolState[float64]()
			withWideHalo := domain.NewField(poolInner, float32(flux)).Sub(poolInner.Box().Grow(3))
			must(t, m.Put(name, arrayOf(withWideHalo)))
			mustStep(t, m, dt, state)
			checkError(t, m.Step(dt, state), name+" was given before")
			checkError(t, m.Finish(), "give it at every step")
			checkResult(t, m, "frc_v", c.volume)
			checkResult(t, m, "frc_t", c.heat)
			checkResult(t, m, "frc_s", c.salt)
		}
	}
}

func TestANewMaskTakesEffect(t *testing.T) {
	const columnVolume = 2e7 // [m3]
	interior := domain.NewField(pool.Surface(), 1.0)
	interior.Set(1, 1, 0, 0) // This column is a copy.
	interior.Set(2, 2, 0, 0) // This one is filled with ice.
	mask := domain.NewField(pool, 1.0)
	mask.Set(2, 2, 0, 0)
	mask.Set(2, 2, 1, 0)

	m := newPool(t)
	must(t, m.Put("tmask", arrayOf(mask)))
	must(t, m.Put("tmask_i", arrayOf(interior)))
	mustStart(t, m, poolState[float64]())
	checkResult(t, m, "volume_m3", 4*columnVolume)

	must(t, m.Put("tmask", uniform3D(1.0)))
	mustStep(t, m, 1, poolState[float64]())
	checkResult(t, m, "volume_m3", 5*columnVolume)

	must(t, m.Put("tmask_i", uniform2D(1.0)))
	mustStep(t, m, 1, poolState[float64]())
	checkResult(t, m, "volume_m3", 6*columnVolume)
}

// A mistake makes some calls, and ignores their errors as a model may.
type mistake func(*Model)

func put(name string, arrays ...Array) mistake {
	return func(m *Model) {
		for _, a := range arrays {
			_ = m.Put(name, a)
		}
	}
}

func set(value float64, names ...string) mistake {
	return func(m *Model) {
		for _, name := range names {
			_ = m.Set(name, value)
		}
	}
}

func stepWith(spoil func(*State)) mistake {
	return func(m *Model) {
		s := poolState[float32]()
		spoil(&s)
		_ = m.Step(1, s)
	}
}

func TestMistakesInAStepFailItsSumAndLoseNothing(t *testing.T) {
	flux := uniform2D[float32](1)
	for words, makeMistake := range map[string]mistake{
		"qsr is NaN in the wet cell i=1, j=1": put("qsr", arrayOf(domain.NewField(poolInner, float32(math.NaN())))),

		"e3t is -1 in the wet cell": stepWith(func(s *State) { s.E3t = uniform3D[float32](-1) }),

		`did you mean "qsr"`:     put("QSR", flux),
		"given twice":            put("qsr", flux, flux),
		"the state is float32":   put("qsr", uniform2D(1.0)),
		"qsr has the shape (5,4": put("qsr", uniform3D[float32](1)),
		"qsr is missing":         put("qsr", Array{}),
		"only 0 and 1":           put("tmask", uniform3D(0.5)),
		"rho0 comes too late":    set(1, "rho0"),
		"e3t_ini comes too late": put("e3t_ini", uniform3D(1.0)),
		"started already":        func(m *Model) { _ = m.Start(poolState[float32]()) },
		"in one precision":       stepWith(func(s *State) { s.Salinity = uniform3D(1.0) }),
		"precision of e3t is 2":  stepWith(func(s *State) { s.E3t.Precision = 2 }),
		"e3t has the shape":      stepWith(func(s *State) { s.E3t.Shape = [maxRank]int{4, 5, 2} }),
		"positive length":        stepWith(func(s *State) { s.E3t.Shape = [maxRank]int{5, -4, 2} }),
		"ts has the shape":       stepWith(func(s *State) { *s = State{E3t: s.E3t, TS: s.E3t} }),
		"either ts":              stepWith(func(s *State) { s.TS = s.E3t }),
		"Kbb is 0":               stepWith(func(s *State) { s.WW = s.E3t }),
	} {
		m := startedPool[float32](t)
		makeMistake(m)
		if !m.pending {
			_ = m.Step(1, poolState[float32]())
		}
		checkError(t, m.Finish(), words)

		must(t, m.Put("tmask", uniform3D(1.0)))
		must(t, m.Put("qsr", uniform2D[float32](0)))
		mustStep(t, m, 7, poolState[float32]())
		checkResult(t, m, "elapsed_s", 7)
		checkResult(t, m, "frc_t", 0)
	}
}

func TestMistakesBeforeTheStartFailIt(t *testing.T) {
	for words, makeMistake := range map[string]mistake{
		"whole number from 1":  set(0, "threads"),
		"must be positive":     set(0, "rho0", "cp"),
		"no setting":           set(1, "rh0"),
		"restart lacks frc_v":  put("e3t_ini", uniform3D(1.0)),
		"no such file":         func(m *Model) { _ = m.Load(filepath.Join(t.TempDir(), "absent")) },
		"other kind of data (": func(m *Model) { _ = m.Load("model.go") },
		"cut short":            func(m *Model) { _ = m.Restore(nil) },
		"e1e2t is -1":          put("e1e2t", uniform2D(-1.0)),
		"needs the sea level":  set(0, "frc_v", "frc_t", "frc_s", "elapsed_s"),
	} {
		m := newPool(t)
		makeMistake(m)
		for range 2 { // Trying again does not mend it.
			_ = m.Start(poolState[float64]())
			checkError(t, m.Finish(), words)
		}
		_, err := m.Get("heat_J")
		checkError(t, err, "has not started")
	}
}

func TestAModelOfABadSizeStillJoinsTheSum(t *testing.T) {
	for _, c := range []struct{ nx, halo, ranks int }{{5, 2, 1}, {5, -1, 1}, {-5, 0, 1}, {5, 1, 0}} {
		m, createErr := New(domain.Grid{Nx: c.nx, Ny: 4, Nz: 2}, c.halo, c.ranks)
		words := integersOf(m)
		finishErr := m.Finish()
		if createErr == nil || len(words) != len(integersOf(newPool(t))) || finishErr == nil {
			t.Errorf("%+v is taken, or leaves other ranks waiting", c)
		}
	}
}

// integersOf starts a model that has operators and a further tracer, and returns its part of the reduction.
func integersOf(m *Model) []int64 {
	_ = m.Set("max_operators", 4)
	_ = m.AddTracer("dye")
	_ = m.Put("tmask", uniform3D(1.0))
	_ = m.Step(1, poolState[float64]())
	words, _ := m.Integers()
	return words
}

func TestAStepWhoseFluxesWereLostFailsAllLaterSums(t *testing.T) {
	for _, flux := range []Array{uniform3D[float32](1), arrayOf(domain.NewField(poolInner, float32(math.NaN())))} {
		m := startedPool[float32](t)
		_ = m.Put("qsr", flux)
		_ = m.AddFluxes(1, poolState[float32]())
		for range 2 {
			_ = m.Step(1, poolState[float32]())
			checkError(t, m.Finish(), "make a new budget")
		}
	}
}

func TestNoStaleResultIsGiven(t *testing.T) {
	m := startedPool[float64](t)
	must(t, m.Step(1, poolState[float64]()))
	_, err := m.Get("heat_J")
	checkError(t, err, "not finished")
	checkError(t, m.Step(1, poolState[float64]()), "not finished")
	must(t, m.Finish())
	checkError(t, m.Finish(), "no sum")
	checkError(t, m.Step(1, poolState[float64]()), "not finished") // This fails because a step has been lost.
}

func TestStepAllocatesNothing(t *testing.T) {
	m := startedPool[float64](t)
	state := poolState[float64]()
	flux := uniform2D(1.0)
	allocations := testing.AllocsPerRun(50, func() {
		_ = m.Put("qns", flux)
		_ = m.Step(1, state)
		_ = m.Finish()
		_, _ = m.Get("bgtemper")
	})
	if allocations != 0 {
		t.Errorf("%g allocations a step", allocations)
	}
	checkResult(t, m, "elapsed_s", 51)
}
