package mom6

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
)

// switches lists the parameters that turn a process on. Each is off by default.
var switches = []struct{ parameter, process string }{
	{"DO_GEOTHERMAL", geothermal},
	{"USE_NEUTRAL_DIFFUSION", neutralDiffusion},
	{"USE_HORIZONTAL_BOUNDARY_DIFFUSION", boundaryMixing},
	{"USE_LATERAL_BOUNDARY_DIFFUSION", boundaryMixing},
	{"SPONGE", damping},
	{"ODA_INCUPD", assimilation},
	{"ENSEMBLE_OCEAN", assimilation},
	{"ICE_SHELF", iceShelf},
	{"BOUND_SALINITY", boundedSalinity},
	{"DO_SPPT", perturbations},
}

// edgeSwitches say how the edges of the grid join, and have these defaults.
var edgeSwitches = map[string]bool{"REENTRANT_X": true, "REENTRANT_Y": false, "TRIPOLAR_N": false}

// These two are known in the setup's switches if any parameters were read, and if those are the model's own record.
const parametersRead, parametersRecorded = "parameters", "recorded parameters"

func readSetup(in *assemble.Input) error {
	s := in.Setup
	s.Linear.Learn(false, "as always in MOM6")
	for _, folder := range in.ParameterFolders(holdsParameters) {
		paths := parameterFilesIn(folder)
		p, err := readParameters(paths)
		if err != nil {
			return err
		}
		in.Run.Files = append(in.Run.Files, paths...)
		if !p.has("DT") { // Every run sets it.
			in.Warn("%s is not used, as it lacks DT, and so is not complete; restore the file that the run had",
				paths[0])
			continue
		}
		s.Switches[parametersRead] = assemble.Fact[int]{Value: 1, Source: paths[0]}
		if strings.Contains(filepath.Base(paths[0]), "_doc.") {
			s.Switches[parametersRecorded] = s.Switches[parametersRead]
		}
		s.Grid = p.grid()
		learnProcesses(s, p)
		if err := cmp.Or(learnConstants(s, p), p.err); err != nil {
			return err
		}
	}
	learnFromDatasets(in)
	return learnFromDensities(in)
}

func learnConstants(s *assemble.Setup, p *parameters) error {
	for _, c := range []struct {
		name string
		fact *assemble.Fact[float64]
	}{{"RHO_0", &s.Rho0}, {"C_P", &s.Cp}} {
		if value := p.number(c.name, 0); p.has(c.name) && p.err == nil {
			if err := assemble.LearnConstant(c.fact, c.name, value, p.values[c.name].path); err != nil {
				return err
			}
		}
	}
	return nil
}

func learnProcesses(s *assemble.Setup, p *parameters) {
	s.ProcessesKnown = true
	s.TimeStep.Learn(p.number("DT", 0), "DT")
	for _, sw := range switches {
		if p.isOn(sw.parameter, false) {
			s.Active[sw.process] = sw.parameter
		}
	}
	if !p.isOn("BOUSSINESQ", true) {
		s.Active[nonBoussinesq] = "BOUSSINESQ"
	}
	if !p.isOn("USE_REGRIDDING", false) {
		s.Active[densityLayers] = "USE_REGRIDDING"
	}
	if p.number("OBC_NUMBER_OF_SEGMENTS", 0) > 0 {
		s.Active[openBoundaries] = "OBC_NUMBER_OF_SEGMENTS"
	}
	const scale = "GEOTHERMAL_SCALE" // With no file to scale, it is the flux itself.
	if file := p.values["GEOTHERMAL_FILE"].text; strings.Trim(file, `"' `) == "" && p.has(scale) {
		s.Uniform[geothermalHeat] = assemble.Fact[float64]{Value: p.number(scale, 0), Source: scale}
	}
	for name, usual := range edgeSwitches {
		if p.isOn(name, usual) {
			s.Switches[name] = assemble.Fact[int]{Value: 1, Source: name}
		}
	}

	// Only the ocean's own driver has DT_FORCING. A coupler's step is not in these files.
	switch tracerStep := p.number("DT_THERM", p.number("DT", 0)); {
	case p.has("DT_FORCING") && p.number("DT_FORCING", 0) > tracerStep:
		s.Active[subSteps] = "DT_FORCING"
	case !p.has("DT_FORCING") && !p.has("DAYMAX"):
		s.Active[subSteps] = "perhaps, under a coupler"
	}
}

// learnFromDatasets takes any constants from the static file. It also knows a run that is not Boussinesq by its units.
func learnFromDatasets(in *assemble.Input) {
	s := in.Setup
	for _, d := range slices.Concat(in.NamedMesh, in.Around()) {
		learn := func(fact *assemble.Fact[float64], name string, usual float64) {
			list := d.Lists[name]
			if len(list) != 1 || !(list[0] > 0 && list[0] < field.ObviousFill) {
				return
			}
			if list[0] == float64(float32(usual)) { // The file has only rounded the default.
				list = []float64{usual}
			}
			fact.Learn(list[0], d.Label())
		}
		learn(&s.Rho0, "Rho_0", defaultConstants.Rho0)
		learn(&s.Cp, "C_p", defaultConstants.Cp)
		if h := d.Vars["h"]; h != nil && d.Marks[hasOwnAxes] && isMass(h) && s.Active[nonBoussinesq] == "" {
			s.Active[nonBoussinesq] = "h is in " + h.Units
		}
	}
}

// learnFromDensities knows a run that is not Boussinesq by its cells, if no parameters say so. Their density varies.
func learnFromDensities(in *assemble.Input) error {
	if in.Setup.Switches[parametersRead].Known() || in.Setup.Active[nonBoussinesq] != "" {
		return nil
	}
	for _, d := range in.Sets {
		mass, height := d.Vars[massOfCells], cmp.Or(d.Vars["thkcello"], d.Vars["h"])
		if mass == nil || height == nil || d.Err != nil || mass.Grid != height.Grid || mass.Time != height.Time ||
			mass.Records == 0 || !isOnLayers(mass) {
			continue
		}
		densities, err := sampleRatios(in, mass, height)
		if len(densities) > 0 && slices.Max(densities) > 1.0001*slices.Min(densities) {
			in.Setup.Active[nonBoussinesq] = massOfCells + " / " + height.Name + " varies"
		}
		return err
	}
	return nil
}

// sampleRatios divides one variable by another, in some rows of the first and the middle layer.
func sampleRatios(in *assemble.Input, above, below *field.Variable) (ratios []float64, err error) {
	const rows = 8
	g := above.Grid
	for n := range 2 * rows {
		j, k := n%rows*g.Ny/rows, n/rows*(g.Nz/2)
		numerators, errAbove := field.ReadRow(in.Reader, above.Field(0), g, j, k)
		divisors, errBelow := field.ReadRow(in.Reader, below.Field(0), g, j, k)
		if err := cmp.Or(errAbove, errBelow); err != nil {
			return nil, err
		}
		for i, x := range numerators {
			if y := divisors[i]; x > 0 && y > 0 && !field.IsFill(x) && !field.IsFill(y) {
				ratios = append(ratios, x/y)
			}
		}
	}
	return ratios, nil
}
