package capi

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/sys/suggest"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// SettingNames returns the names that hsb_set takes.
func SettingNames() []string { return namesOf(new(Model).scalars()) }

// ArrayNames returns the names that hsb_put takes.
func ArrayNames() []string { return slices.Concat(fluxNames[:], namesOf(new(Model).keptArrays())) }

// ResultNames returns the names that hsb_get takes, with either kind of free surface.
func ResultNames() []string {
	var results []result
	for _, linear := range []bool{false, true} {
		// An ocean with no volume would lack the results that are means.
		ledger := hsb.Ledger{LinearSurface: linear, Now: hsb.Contents{Volume: mpp.DoubleDouble{Hi: 1}}}
		results = appendResults(results, ledger)
	}
	names := namesOf(results)
	slices.Sort(names)
	return slices.Compact(names)
}

// fluxNames are in the order of fluxFields.
var fluxNames = [...]string{
	"emp", "rnf", "fwfisf_cav", "fwfisf_par",
	"qns", "qsr", "hflx_rnf", "hflx_isf_cav", "hflx_isf_par", "hfgeou",
	"sfx", "sflx_rnf", "sflx_isf", "emp_x_sst", "emp_x_sss",
}

const numFluxes = len(fluxNames)

// allFluxNames returns fluxNames, and then the names of some inputs.
func allFluxNames(inputs []hsb.NamedInput) []string {
	names := slices.Clone(fluxNames[:])
	for _, in := range inputs {
		names = append(names, in.Name)
	}
	return names
}

func fluxFields[F domain.Float](f *hsb.Forcing[F]) [numFluxes]*domain.Field[F] {
	return [...]*domain.Field[F]{
		&f.Evaporation, &f.Runoff, &f.CavityMelt, &f.ShelfMelt,
		&f.NonSolar, &f.Solar, &f.RunoffHeat, &f.CavityHeat, &f.ShelfHeat, &f.Geothermal,
		&f.Salt, &f.RunoffSalt, &f.ShelfSalt, &f.DilutionHeat, &f.DilutionSalt,
	}
}

// namesInC turns the names of fields in package hsb into those that a C caller knows. Errors use them.
var namesInC = func() map[string]string {
	names := map[string]string{
		"Area": "e1e2t", "Thickness": "e3t", "SSH": "ssh", "Upwelling": "ww",
		"Stretch": "r3t", hsb.StretchedThickness: "e3t (1 + r3t)",
	}
	var forcing hsb.Forcing[float64]
	fluxes := fluxFields(&forcing)
	for member, value := range reflect.ValueOf(&forcing).Elem().Fields() {
		field, _ := value.Addr().Interface().(*domain.Field[float64])
		if flux := slices.Index(fluxes[:], field); flux >= 0 {
			names[member.Name] = fluxNames[flux]
		}
	}
	return names
}()

// settings are the options that a model can set before the start. C gives them all as float64.
type settings struct {
	rho0           float64 // [kg m-3]
	cp             float64 // [J kg-1 K-1]
	linearSurface  float64 // 0 or 1
	stateMayDiffer float64 // 0 or 1
	threads        float64
	maxOperators   float64
}

// A scalar is a number that hsb_set takes.
type scalar struct {
	name        string
	value       *float64
	least, most float64 // If most is not 0, the value must be a whole number in this range.
	ofRestart   bool    // whether it is one of a restart's variables
}

func (m *Model) scalars() []scalar {
	s := &m.settings
	inputs := &m.restart.Inputs
	return []scalar{
		{name: "rho0", value: &s.rho0},
		{name: "cp", value: &s.cp},
		{name: "linssh", value: &s.linearSurface, most: 1},
		{name: "state_may_differ", value: &s.stateMayDiffer, most: 1},
		{name: "threads", value: &s.threads, least: 1, most: 4096},
		{name: "max_operators", value: &s.maxOperators, most: 1000},
		{name: "frc_v", value: &inputs.Volume.Hi, ofRestart: true},
		{name: "frc_t", value: &inputs.Heat.Hi, ofRestart: true},
		{name: "frc_s", value: &inputs.Salt.Hi, ofRestart: true},
		{name: "frc_wn_t", value: &inputs.AdvectedHeat.Hi, ofRestart: true},
		{name: "frc_wn_s", value: &inputs.AdvectedSalt.Hi, ofRestart: true},
		{name: "elapsed_s", value: &m.restart.Elapsed, ofRestart: true},
	}
}

func (s scalar) set(x float64) error {
	wholeAndInRange := x >= s.least && x <= s.most && x == math.Trunc(x)
	if s.most != 0 && !wholeAndInRange {
		return fmt.Errorf("hsb: %s is %g; give a whole number from %g to %g", s.name, x, s.least, s.most)
	}
	*s.value = x
	return nil
}

// A keptArray is an array that hsb_put takes, and that lasts longer than a step. Either field or mask is set.
type keptArray struct {
	name      string
	field     *domain.Field[float64]
	mask      **domain.Mask
	is3D      bool
	ofRestart bool // whether it is one of a restart's variables
}

func (m *Model) keptArrays() []keptArray {
	r := &m.restart
	return []keptArray{
		{name: "e1e2t", field: &m.area},
		{name: "tmask", mask: &m.mask, is3D: true},
		{name: "tmask_i", mask: &m.newInterior},
		{name: "surf_ini", field: &r.Area, ofRestart: true},
		{name: "tmask_ini", mask: &r.Mask, is3D: true, ofRestart: true},
		{name: "e3t_ini", field: &r.Thickness, is3D: true, ofRestart: true},
		{name: "hc_loc_ini", field: &r.Heat, is3D: true, ofRestart: true},
		{name: "sc_loc_ini", field: &r.Salt, is3D: true, ofRestart: true},
		{name: "ssh_ini", field: &r.SSH, ofRestart: true},
		{name: "ssh_hc_loc_ini", field: &r.SurfaceHeat, ofRestart: true},
		{name: "ssh_sc_loc_ini", field: &r.SurfaceSalt, ofRestart: true},
	}
}

// A result is a number that hsb_get gives.
type result struct {
	name  string
	value float64
}

func appendResults(results []result, l hsb.Ledger) []result {
	for name, value := range l.Drift().All() {
		results = append(results, result{name, value})
	}
	residual := l.Residual()
	return append(results,
		result{"area_m2", l.Now.Area.Hi},
		result{"volume_m3", l.Now.Volume.Hi},
		result{"heat_J", l.Joules(l.Now.Heat)},
		result{"salt_kg", l.Kilograms(l.Now.Salt)},
		result{"mean_temperature", l.Now.Heat.Div(l.Now.Volume.Hi).Hi},
		result{"mean_salinity", l.Now.Salt.Div(l.Now.Volume.Hi).Hi},
		result{"heat_residual_W_m2", residual.Heat},
		result{"salt_residual_g_m2_s", residual.Salt},
		result{"volume_residual_mm_yr", residual.Volume},
		result{"frc_v", l.Inputs.Volume.Hi},
		result{"frc_t", l.Inputs.Heat.Hi},
		result{"frc_s", l.Inputs.Salt.Hi},
		result{"frc_wn_t", l.Inputs.AdvectedHeat.Hi},
		result{"frc_wn_s", l.Inputs.AdvectedSalt.Hi},
		result{"elapsed_s", l.Elapsed},
	)
}

// appendNamedResults adds those of the tracers, the inputs and the operators that the model has named.
func appendNamedResults(results []result, b budget) []result {
	for _, t := range b.Tracers() {
		results = append(results,
			result{t.Name + ".content", t.Now.Hi}, result{t.Name + ".change", t.Change.Hi},
			result{t.Name + ".input", t.Input.Hi}, result{t.Name + ".unexplained", t.Unexplained()})
	}
	for _, in := range b.InputTotals() {
		results = append(results, result{in.Name + ".total", in.Total.Hi})
	}
	for _, o := range b.Operators() {
		results = append(results,
			result{o.Name + ".heat_source_W_m2", o.Source.Heat}, result{o.Name + ".salt_source_g_m2_s", o.Source.Salt},
			result{o.Name + ".heat_peak_W_m2", o.Peak.Heat}, result{o.Name + ".salt_peak_g_m2_s", o.Peak.Salt})
	}
	return results
}

// A named is anything that a caller names by a string.
type named interface{ nameInC() string }

func (s scalar) nameInC() string    { return s.name }
func (a keptArray) nameInC() string { return a.name }
func (r result) nameInC() string    { return r.name }

func namesOf[T named](entries []T) (names []string) {
	for _, entry := range entries {
		names = append(names, entry.nameInC())
	}
	return names
}

// find returns the entry that has a name. If there is none, its error suggests the name of an entry, or one of
// otherNames. The kind says what the entries are.
func find[T named](kind, name string, entries []T, otherNames ...string) (found T, err error) {
	if at := slices.IndexFunc(entries, func(entry T) bool { return entry.nameInC() == name }); at >= 0 {
		return entries[at], nil
	}
	known := slices.Concat(otherNames, namesOf(entries))
	return found, fmt.Errorf("hsb: there is no %s %q; %s", kind, name, suggest.Among(name, known))
}
