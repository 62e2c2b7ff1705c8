package model

import (
	"cmp"
	"fmt"
	"math"
)

// findThickness attaches the sea level and the thickness to each state.
func (a *assembler) findThickness() error {
	alike := func(_ *dataset, v *variable) bool { return (v.operation == average) == a.Sampling.IsMean() }
	attach := func(r role, to func(*State, Field) error) (bool, error) {
		records, err := a.recordsOf(r, alike)
		switch name, rest := a.voc.mapped(r), a.Mesh.rest.cells; {
		case err != nil || records != nil || name == "" || rest.Present() && rest.Name() == name:
		case a.Mesh.restName == "":
			err = fmt.Errorf("%s: variable %s, which the settings give as the %s, is missing; correct the name", a.leads[0].Path(), name, r)
		default:
			a.warn("%s has no variable %s, which the settings give as the %s", a.Name, name, r)
		}
		if err != nil || records == nil {
			return false, err
		}
		if first := records[0]; first.v.operation != unlabelled && (first.sampling() == Mean) != a.Sampling.IsMean() && a.leads[0].v.operation != unlabelled {
			a.warn("%s: %s is a %s but %s is not, so %[2]s is not used", a.Name, first.Name(), first.sampling(), a.leads[0].Name())
			return false, nil
		}
		p := newPartner(records)
		for n, s := range a.States {
			record, found := p.match(a.leads[n], a.Sampling)
			if !found {
				return false, a.absentAt(a.leads[n], records[0].Name())
			}
			if a.Sampling == WeightedMean && s.Period.Start == s.Period.End {
				s.Period = record.period
			}
			if err := cmp.Or(a.fits.check(record.Field), to(s, a.use(record))); err != nil {
				return false, err
			}
		}
		return true, nil
	}

	// CMIP's sea level has had its mean removed, so it tells nothing of volume.
	hasSSH, stored, err := false, false, error(nil)
	if !a.leads[0].set.isCMIP() {
		hasSSH, err = attach(roleSSH, func(s *State, f Field) (err error) {
			f.factor, err = a.voc.factor(roleSSH, f.v)
			s.SSH = f
			return err
		})
	}
	for _, r := range []role{roleThickness, roleCellVolume} {
		if err == nil && !stored {
			stored, err = attach(r, func(s *State, f Field) (err error) {
				s.Thickness, err = a.storedThickness(r, f)
				s.Thickness.varies = true
				return err
			})
		}
	}
	if err != nil {
		return err
	}
	a.boundMeans()
	if err := a.chooseSurface(stored, hasSSH); err != nil {
		return err
	}
	for _, s := range a.States {
		if err := a.completeThickness(a.Series, s); err != nil {
			return err
		}
	}
	a.describeThickness()
	a.warnOfFixedThickness()
	return nil
}

func (a *assembler) warnOfFixedThickness() {
	t := a.States[0].Thickness
	switch {
	case t.derived:
		a.warn("%s has no cell thicknesses, so they are derived from its depth axis; contents ignore partial cells and the sea level", a.Name)
	case !t.varies && !a.Linear:
		a.warn("%s has no cell thickness that follows the sea level, so it is fixed (%s), and contents leave out the sea level's share", a.Name, a.Mesh.restName)
	}
	for q := range NumQuantities {
		if a.Linear && !a.States[0].SSH.Present() {
			a.Gaps[q] = append(a.Gaps[q], Gap{Term: "ssh", Certain: true, Why: "a linear free surface needs the sea level", Remedy: "add ssh to the output"})
		} else if !a.Linear && !t.varies && (q != Volume || !a.States[0].SSH.Present()) {
			a.Gaps[q] = append(a.Gaps[q], Gap{Term: "e3t", Why: "the thickness does not follow the sea level", Remedy: "add e3t and ssh to the output"})
		}
	}
}

// chooseSurface can tell a linear free surface from the stored thickness, which
// then stays at rest under a sea level that does not.
func (a *assembler) chooseSurface(stored, hasSSH bool) error {
	linear, m, first := a.setup.linear, a.Mesh, a.States[0]
	if !linear.known() && stored && hasSSH && m.nemo && m.restErr == nil && first.Thickness.plain() {
		row, k := m.sampleRow()
		ssh, now := make([]float64, m.Nx), make([]float64, m.Nx)
		rest, err := m.NewSlabber(&a.reader, &State{Thickness: m.rest}, row, nil)
		if err = cmp.Or(err, Read(&a.reader, first.SSH, row, 0, 1, ssh), Read(&a.reader, first.Thickness.cells, row, k, k+1, now)); err != nil {
			return err
		}
		slab, err := ReadSlab[float64](&a.reader, rest, k, k+1)
		if err != nil {
			return err
		}
		var raised, moved bool
		for i, e := range slab.Thickness {
			if m.Mask.Wet(i, row.J0, k) {
				raised = raised || math.Abs(ssh[i]) > 1e-6*e*float64(k+1)
				moved = moved || float32(e) != float32(now[i])
			}
		}
		if raised || moved {
			linear.learn(!moved, fmt.Sprintf("%s %s", first.Thickness.cells.Name(), map[bool]string{true: "moves", false: "stays at rest"}[moved]))
		}
	}
	if first.Weighted {
		linear.learn(false, "IOIPSL weighted the tracers")
	} else if v := a.stream.variables(a.voc, "dilution-heat"); v != nil && v[0].ioipsl {
		linear.learn(true, v[0].name+" is written")
	}
	a.settleSurface(a.Series, linear, m.nemo && hasSSH && !stored)
	return nil
}
