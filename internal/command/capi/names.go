package capi

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/sys/suggest"
)

// fluxNames are in the order of fluxFields.
var fluxNames = [...]string{
	"emp", "rnf", "fwfisf_cav", "fwfisf_par",
	"qns", "qsr", "hflx_rnf", "hflx_isf_cav", "hflx_isf_par", "hfgeou",
	"sfx", "sflx_rnf", "sflx_isf", "emp_x_sst", "emp_x_sss",
}

func fluxFields[F domain.Float](f *hsb.Forcing[F]) [len(fluxNames)]*domain.Field[F] {
	return [...]*domain.Field[F]{
		&f.Evaporation, &f.Runoff, &f.CavityMelt, &f.ShelfMelt,
		&f.NonSolar, &f.Solar, &f.RunoffHeat, &f.CavityHeat, &f.ShelfHeat, &f.Geothermal,
		&f.Salt, &f.RunoffSalt, &f.ShelfSalt, &f.DilutionHeat, &f.DilutionSalt,
	}
}

// namesInC gives the names that errors use.
var namesInC = func() map[string]string {
	names := map[string]string{"Area": "e1e2t", "Thickness": "e3t", "SSH": "ssh", "Upwelling": "ww"}
	var forcing hsb.Forcing[float64]
	fields := fluxFields(&forcing)
	for member, value := range reflect.ValueOf(&forcing).Elem().Fields() {
		if n := slices.Index(fields[:], value.Addr().Interface().(*domain.Field[float64])); n >= 0 {
			names[member.Name] = fluxNames[n]
		}
	}
	return names
}()

// A number is a named scalar. If most is not 0, it is a whole number from least to most.
type number struct {
	name        string
	value       *float64
	least, most float64
	restart     bool // it is one of NEMO's restart variables
}

// settings are the scalars that a model can set before the start.
type settings struct {
	rho0, cp, linear, threads, stateMayDiffer float64
}

func (m *Model) numbers() []number {
	s, in := &m.settings, &m.restart.Inputs
	return []number{
		{name: "rho0", value: &s.rho0}, {name: "cp", value: &s.cp},
		{name: "linssh", value: &s.linear, most: 1}, {name: "state_may_differ", value: &s.stateMayDiffer, most: 1},
		{name: "threads", value: &s.threads, least: 1, most: 4096},
		{name: "frc_v", value: &in.Volume.Hi, restart: true}, {name: "frc_t", value: &in.Heat.Hi, restart: true},
		{name: "frc_s", value: &in.Salt.Hi, restart: true}, {name: "frc_wn_t", value: &in.AdvectedHeat.Hi, restart: true},
		{name: "frc_wn_s", value: &in.AdvectedSalt.Hi, restart: true}, {name: "elapsed_s", value: &m.restart.Elapsed, restart: true},
	}
}

// A fixture is an array that outlasts a step: a field, or else a mask.
type fixture struct {
	name    string
	field   *domain.Field[float64]
	mask    **domain.Mask
	deep    bool
	restart bool
}

func (m *Model) fixtures() []fixture {
	r := &m.restart
	return []fixture{
		{name: "e1e2t", field: &m.area}, {name: "tmask", mask: &m.tmask, deep: true}, {name: "tmask_i", mask: &m.tmaskI},
		{name: "surf_ini", field: &r.Area, restart: true}, {name: "tmask_ini", mask: &r.Mask, deep: true, restart: true},
		{name: "e3t_ini", field: &r.Thickness, deep: true, restart: true},
		{name: "hc_loc_ini", field: &r.Heat, deep: true, restart: true}, {name: "sc_loc_ini", field: &r.Salt, deep: true, restart: true},
		{name: "ssh_ini", field: &r.SSH, restart: true},
		{name: "ssh_hc_loc_ini", field: &r.SurfaceHeat, restart: true}, {name: "ssh_sc_loc_ini", field: &r.SurfaceSalt, restart: true},
	}
}

// A result is a number that a model can ask for.
type result struct {
	name  string
	value float64
}

func appendResults(to []result, l hsb.Ledger) []result {
	for name, value := range l.Drift().All() {
		to = append(to, result{name, value})
	}
	now, in, residual := l.Now, l.Inputs, l.Residual()
	return append(to, []result{
		{"area_m2", now.Area.Hi}, {"volume_m3", now.Volume.Hi}, {"heat_J", l.Joules(now.Heat)}, {"salt_kg", l.Kilograms(now.Salt)},
		{"mean_temperature", now.Heat.Div(now.Volume.Hi).Hi}, {"mean_salinity", now.Salt.Div(now.Volume.Hi).Hi},
		{"heat_residual_W_m2", residual.Heat}, {"salt_residual_g_m2_s", residual.Salt}, {"volume_residual_mm_yr", residual.Volume},
		{"frc_v", in.Volume.Hi}, {"frc_t", in.Heat.Hi}, {"frc_s", in.Salt.Hi},
		{"frc_wn_t", in.AdvectedHeat.Hi}, {"frc_wn_s", in.AdvectedSalt.Hi}, {"elapsed_s", l.Elapsed},
	}...)
}

func (n number) title() string  { return n.name }
func (f fixture) title() string { return f.name }
func (r result) title() string  { return r.name }

// find returns the entry with a name, or an error that suggests one, perhaps of some others.
func find[T interface{ title() string }](kind, name string, entries []T, others ...string) (found T, err error) {
	if at := slices.IndexFunc(entries, func(e T) bool { return e.title() == name }); at >= 0 {
		return entries[at], nil
	}
	names := slices.Clone(others)
	for _, e := range entries {
		names = append(names, e.title())
	}
	return found, fmt.Errorf("hsb: there is no %s %q; %s", kind, name, suggest.Among(name, names))
}

func (n number) set(x float64) error {
	if n.most != 0 && !(x >= n.least && x <= n.most && x == math.Trunc(x)) {
		return fmt.Errorf("hsb: %s is %g; give a whole number from %g to %g", n.name, x, n.least, n.most)
	}
	*n.value = x
	return nil
}
