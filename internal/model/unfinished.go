package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// waitForIt is the remedy for a file that may not be finished.
const waitForIt = "if the model is still writing the file, wait for it, or name only the finished files"

// checkUnchanged makes sure that what was read of some fields is from the files
// as their headers were. An open descriptor goes on reading whatever a writer
// puts in their place.
func checkUnchanged(box domain.Box, fields []Field) error {
	seen := map[*store.File]bool{}
	for _, f := range fields {
		if !f.Present() {
			continue
		}
		for t := range f.v.within(box) {
			if seen[t.array.File()] {
				continue
			}
			seen[t.array.File()] = true
			if t.array.File().Changed() {
				return fmt.Errorf("%s: the file changed while it was being read; %s", t.array.Path, waitForIt)
			}
		}
	}
	return nil
}

// unwrittenTime reports whether the last of some times is a 0 that does not follow
// from the others. That is what a file made without fill holds until it is written.
func unwrittenTime(values []float64, year float64) bool {
	n := len(values)
	if n < 2 || values[n-1] != 0 {
		return false
	}
	step := year
	if n > 2 {
		step = values[n-2] - values[n-3]
	}
	return values[n-2] >= 0 || -values[n-2] > 100*step
}

// checkFinished looks at the newest records of a series for the zeros of a file
// made without fill. A variable is written in order, so its end comes last.
func (o *opener) checkFinished(s *Series) error {
	const least = 0.1               // no deep cell loses this much, to the last bit, in one record [degC, psu, m]
	var needed, doubtful [][2]Field // the sea level and the fluxes may well fall to 0
	if n := len(s.States); n > 1 && !s.States[n-1].Mask.Present() {
		before, last := s.States[n-2], s.States[n-1]
		needed = [][2]Field{{before.Temperature, last.Temperature}, {before.Salinity, last.Salinity}}
		if s.Mesh.nemo { // other models have layers that vanish
			needed = append(needed, [2]Field{before.Thickness.cells, last.Thickness.cells})
		}
		doubtful = [][2]Field{{before.SSH, last.SSH}}
	}
	for _, f := range s.Fluxes {
		if n := len(f.Records); n > 1 && (role(f.Term) == roleHeatFlux || role(f.Term) == roleWaterFlux) {
			doubtful = append(doubtful, [2]Field{f.Records[n-2].Field, f.Records[n-1].Field})
		}
	}
	for _, p := range needed {
		if place, err := o.endsInZero(s.Mesh, p[0], p[1], least); err != nil || place != "" {
			return cmp.Or(err, fmt.Errorf("%s holds 0, unlike the record before, so it may not have been written; %s", place, waitForIt))
		}
	}
	for _, p := range doubtful {
		if place, err := o.endsInZero(s.Mesh, p[0], p[1], 0); err != nil {
			return err
		} else if place != "" {
			o.warn("%s holds 0, unlike the record before, and is summed as it is; %s", place, waitForIt)
		}
	}
	return nil
}

// endsInZero names the last wet cell of a file of a field, if that is 0 where an
// earlier field is beyond some magnitude. Compressed chunks are written whole.
func (o *opener) endsInZero(m *Mesh, before, last Field, least float64) (place string, err error) {
	if !before.Present() || !last.Present() || before == last {
		return "", nil
	}
	wet := m.Surface
	if last.v.deep() {
		wet = m.Mask
	}
	for t, box := range last.v.within(m.Box()) {
		if t.array.Granule() != nil || t.scaled() {
			continue
		}
		cell, k, found := lastWet(wet, box)
		if !found {
			continue
		}
		var x [1]float64
		if err = Read(&o.reader, last.stored(), cell, k, k+1, x[:]); err == nil && x[0] == 0 {
			if err = Read(&o.reader, before.stored(), cell, k, k+1, x[:]); err == nil && math.Abs(x[0]) > least && !IsFill(x[0]) {
				return last.Locate(cell.I0, cell.J0, k), nil
			}
		}
		if err != nil {
			return "", err
		}
	}
	return "", nil
}

// lastWet returns the last wet cell of a box, in array order.
func lastWet(wet *domain.Mask, box domain.Box) (column domain.Box, k int, found bool) {
	k = wet.Depth(box) - 1
	for j := box.J1 - 1; j >= box.J0 && k >= 0; j-- {
		for i, b := range slices.Backward(wet.Packed(k)[wet.Grid().Index(box.I0, j, 0):][:box.Nx()]) {
			if b&(0x80>>(k%8)) != 0 {
				return domain.Box{I0: box.I0 + i, I1: box.I0 + i + 1, J0: j, J1: j + 1}, k, true
			}
		}
	}
	return column, 0, false
}
