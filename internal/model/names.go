package model

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/sys/suggest"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Quantity is something that the ocean should conserve.
type Quantity int

// The quantities.
const (
	Heat Quantity = iota
	Salt
	Volume
	NumQuantities
)

func (q Quantity) String() string { return [...]string{"heat", "salt", "volume"}[q] }

// A role is what a variable is to the budget, and its key in the settings.
type role string

const (
	roleTemperature role = "temperature"
	roleSalinity    role = "salinity"
	roleThickness   role = "thickness"
	roleCellVolume  role = "cell-volume"
	roleSSH         role = "ssh"
	roleArea        role = "area"
	roleMask        role = "mask"

	roleHeatFlux   role = "heat-flux"
	roleNonSolar   role = "non-solar"
	roleSolar      role = "solar"
	roleGeothermal role = "geothermal"
	roleSaltFlux   role = "salt-flux"
	roleWaterFlux  role = "water-flux"
)

// A meaning is a row of the table of names.
type meaning struct {
	role  role
	names []string // best first; the first is the XIOS field id, where there is one
	units *unitTable
	deep  bool // has levels

	// For fluxes.
	flux     bool
	quantity Quantity
	process  process // that makes the flux; "" if every run has it
	surface  bool    // crosses the sea surface, so that "down" means "in"
	face     Face    // that a lateral transport crosses
}

var meanings = []meaning{
	{role: roleTemperature, deep: true, names: []string{
		"bigthetao", "toce", "toce_con", "thetao_con", "thetao", "toce_pot", "thetao_pot", "votemper",
		"THETA", "temp", "Temp", "temperature", "water_temp"}},
	{role: roleSalinity, deep: true, names: []string{
		"soce", "soce_abs", "so_abs", "so", "soce_pra", "so_pra", "vosaline", "SALT", "salt", "Salt", "salinity"}},
	{role: roleThickness, deep: true, units: &lengthUnits, names: []string{"e3t", "thkcello", "vovvle3t", "dzt", "dht", "h"}},
	{role: roleCellVolume, deep: true, units: &volumeUnits, names: []string{"volcello"}},
	{role: roleSSH, units: &lengthUnits, names: []string{"ssh", "zos", "sossheig", "SSH"}},
	{role: roleArea, units: &areaUnits, names: []string{"areacello", "rA", "RAC", "area_t", "Ah", "cell_area", "area"}},
	{role: roleMask, deep: true, names: []string{"tmask", "maskC", "hFacC", "HFacC"}},

	surfaceFlux(roleHeatFlux, Heat, &heatFluxUnits, "qt", "sohefldo", "tohfls", "hfds"),
	surfaceFlux(roleNonSolar, Heat, &heatFluxUnits, "qns", "nshfls"),
	surfaceFlux(roleSolar, Heat, &heatFluxUnits, "qsr", "soshfldo", "rsntds"),
	processFlux("runoff-heat", Heat, runoff, &heatFluxUnits, "hflx_rnf_cea", "hfrunoffds", "hfrunoffds2d"),
	processFlux(roleGeothermal, Heat, geothermal, &heatFluxUnits, "hfgeou"),
	processFlux("cavity-heat", Heat, cavityMelt, &heatFluxUnits, "qoceisf_cav"),
	processFlux("cavity-melt-heat", Heat, cavityMelt, &heatFluxUnits, "qhcisf_cav"),
	processFlux("shelf-heat", Heat, shelfMelt, &heatFluxUnits, "qoceisf_par"),
	processFlux("shelf-melt-heat", Heat, shelfMelt, &heatFluxUnits, "qhcisf_par"),
	processFlux("ice-shelf-heat", Heat, iceShelf, &heatFluxUnits, "hflx_isf_cea"),
	processFlux("dilution-heat", Heat, dilution, &dilutionUnits, "emp_x_sst", "sosst_cd"),

	surfaceFlux(roleSaltFlux, Salt, &saltFluxUnits, "saltflx", "sfx", "sosfldow", "sosflxdo", "sfdsi"),
	processFlux("runoff-salt", Salt, runoffSalt, &saltFluxUnits, "sflx_rnf_cea", "sfriver"),
	processFlux("dilution-salt", Salt, dilution, &saltFluxUnits, "emp_x_sss", "sosss_cd"),

	surfaceFlux(roleWaterFlux, Volume, &waterFluxUnits, "empmr", "sowaflup", "wfo"),
	processFlux("cavity-melt", Volume, cavityMelt, &waterFluxUnits, "fwfisf_cav", "sowflisf_cav"),
	processFlux("shelf-melt", Volume, shelfMelt, &waterFluxUnits, "fwfisf_par", "sowflisf_par"),
	processFlux("ice-shelf-melt", Volume, iceShelf, &waterFluxUnits, "fwfisf", "iceshelf_cea"),

	transport("east-heat-advection", Heat, East, "uadv_heattr"),
	transport("east-heat-diffusion", Heat, East, "udiff_heattr"),
	transport("north-heat-advection", Heat, North, "vadv_heattr"),
	transport("north-heat-diffusion", Heat, North, "vdiff_heattr"),
	transport("east-salt-advection", Salt, East, "uadv_salttr"),
	transport("east-salt-diffusion", Salt, East, "udiff_salttr"),
	transport("north-salt-advection", Salt, North, "vadv_salttr"),
	transport("north-salt-diffusion", Salt, North, "vdiff_salttr"),
}

func transport(r role, q Quantity, face Face, name string) meaning {
	return meaning{role: r, names: []string{name}, units: []*unitTable{&powerUnits, &saltTransportUnits}[q], quantity: q, face: face}
}

func surfaceFlux(r role, q Quantity, units *unitTable, names ...string) meaning {
	return meaning{role: r, names: names, units: units, flux: true, quantity: q, surface: true}
}

func processFlux(r role, q Quantity, p process, units *unitTable, names ...string) meaning {
	return meaning{role: r, names: names, units: units, flux: true, quantity: q, process: p}
}

// A habit is how a name departs from the rule that a flux is positive into the
// ocean and in the first unit of its table.
type habit int

const (
	outward     habit = iota + 1
	eitherWay         // NEMO writes it outward and CMIP6 inward
	kilogrammes       // of salt, not grams
)

var habits = map[string]habit{
	"empmr": outward, "sowaflup": outward, "fwfisf": outward,
	"wfo":   eitherWay,
	"sfdsi": kilogrammes, "sfriver": kilogrammes,
}

// standardNames finds the tracers of a file in which no name is known.
var standardNames = map[string]role{
	"sea_water_conservative_temperature": roleTemperature,
	"sea_water_potential_temperature":    roleTemperature,
	"sea_water_temperature":              roleTemperature,
	"sea_water_absolute_salinity":        roleSalinity,
	"sea_water_practical_salinity":       roleSalinity,
	"sea_water_salinity":                 roleSalinity,
}

// Variables that belong to meshes and restarts, whose names are fixed.
var (
	deepNames = []string{"e3t_0", "tn", "sn", "e3t_n", "fse3t_n", "e3t_ini", "tmask_ini", "hc_loc_ini", "sc_loc_ini"}
	flatNames = []string{
		"e1t", "e2t", "tmaskutil", "wet", "top_level", "bottom_level", "e3t_ps", "glamt", "gphit",
		"sshn", "surf_ini", "ssh_ini", "ssh_hc_loc_ini", "ssh_sc_loc_ini",
		"nav_lon", "nav_lat", "nav_lon_grid_T", "nav_lat_grid_T", "longitude", "latitude", "lon", "lat", "geolon", "geolat",
	}
	// Scalars and short lists, which are read with the header.
	numberNames = []string{
		"kt", "ndastp", "adatrj", "ntime", "rdt", "frc_v", "frc_t", "frc_s", "frc_wn_t", "frc_wn_s", "DELAY_re8_ocebg",
		"jperio", "ln_zps", "ln_sco", "e3t_1d", "e3t_0", "e3t", "drF", "dz",
	}
	// Only leapfrog restarts have any of these.
	leapfrogNames = []string{"tb", "sb", "sshb", "ub", "qns_b", "emp_b", "sbc_hc_b", "ub2_b"}
)

// A vocabulary is the table of names with the user's changes.
type vocabulary struct {
	mappings map[string]namelist.Mapping
	rows     map[role]*meaning
	wanted   map[string]bool // variables to index, and whether they should have levels
}

func newVocabulary(mappings map[string]namelist.Mapping) (*vocabulary, error) {
	v := &vocabulary{mappings, map[role]*meaning{}, map[string]bool{}}
	var roles []string
	for _, m := range meanings {
		if name := mappings[string(m.role)].Name; name == "none" {
			m.names = nil
		} else if name != "" {
			m.names = []string{name}
		}
		for _, name := range m.names {
			v.wanted[name] = m.deep
		}
		v.rows[m.role], roles = &m, append(roles, string(m.role))
	}
	for _, key := range slices.Sorted(maps.Keys(mappings)) {
		if v.rows[role(key)] == nil {
			return nil, fmt.Errorf("settings: variables: there is no quantity %q; %s", key, suggest.Among(key, roles))
		}
	}
	for _, name := range slices.Concat(deepNames, flatNames) {
		if _, mapped := v.wanted[name]; !mapped {
			v.wanted[name] = slices.Contains(deepNames, name)
		}
	}
	return v, nil
}

// waived reports whether the user has said to do without a quantity.
func (v *vocabulary) waived(r role) bool { return v.mappings[string(r)].Name == "none" }

// mapped returns the variable that the user has named for a quantity, or "".
func (v *vocabulary) mapped(r role) string {
	if v.waived(r) {
		return ""
	}
	return v.mappings[string(r)].Name
}

// remedy words the setting that would name a missing variable.
func (r role) remedy() string {
	return fmt.Sprintf("if it has another name, say so in the settings (variables: {%s: NAME})", r)
}

// builtIn reports whether the table itself has a name for a role.
func builtIn(r role, name string) bool {
	return slices.ContainsFunc(meanings, func(m meaning) bool { return m.role == r && slices.Contains(m.names, name) })
}
