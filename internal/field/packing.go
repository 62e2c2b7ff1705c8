package field

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A packing turns stored numbers into values, as in sections 2.5.1 and 8.1 of CF.
// Missing values are recognised before the scale is applied.
type packing struct {
	scale, offset float64
	wrap          float64   // is added to a negative number that is meant as unsigned
	fills         []float64 // the fill values that are too small to be obvious
	least, most   float64   // the valid range, of numbers that have been wrapped but not scaled
	quantised     Precision // what the attributes say was done to the stored numbers
}

func (p *packing) scaled() bool { return p.scale != 1 || p.offset != 0 || p.wrap != 0 }

func (p *packing) hasRange() bool { return p.least > -ObviousFill || p.most < ObviousFill }

// plain reports whether the stored numbers are the values.
func (p *packing) plain() bool { return !p.scaled() && p.fills == nil && !p.hasRange() }

func (p *packing) unsigned(x float64) float64 {
	if x < 0 {
		return x + p.wrap
	}
	return x
}

func isFloat(t store.Type) bool { return t == store.Float32 || t == store.Float64 }

// roundedTo rounds the value of an attribute, which may have a wider type than its variable.
func roundedTo(t store.Type, x float64) float64 {
	if t == store.Float32 {
		return float64(float32(x))
	}
	return x
}

func readPacking(attrs store.Attrs, t store.Type) (packing, error) {
	scale, scaleErr := numberOr(attrs, "scale_factor", 1)
	offset, offsetErr := numberOr(attrs, "add_offset", 0)
	p := packing{scale: scale, offset: offset, quantised: readQuantisation(attrs)}
	if err := cmp.Or(scaleErr, offsetErr); err != nil {
		return p, err
	}
	if scale == 0 || !isFinite(scale) || !isFinite(offset) {
		return p, errors.New("its scale_factor or add_offset is unusable; unpack or repack it")
	}
	signed := slices.Contains([]store.Type{store.Int8, store.Int16, store.Int32, store.Int64}, t)
	switch unsigned := strings.ToLower(attrs.Text("_Unsigned")); {
	case unsigned == "true" && signed:
		p.wrap = math.Ldexp(1, 8*t.Size())
	case unsigned == "false" && !signed && !isFloat(t):
		return p, errors.New("its type is unsigned, but its attribute _Unsigned is false; store it in a signed type")
	}
	p.readFills(attrs, t)
	p.readRange(attrs, t)
	return p, nil
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// numberOr returns an attribute that must be a number if it is there.
func numberOr(attrs store.Attrs, name string, absent float64) (float64, error) {
	if x, isNumber := attrs.Number(name); isNumber {
		return x, nil
	}
	if text := attrs.Text(name); text != "" {
		return absent, fmt.Errorf("its %s is the text %q; store it as a number", name, text)
	}
	return absent, nil
}

func (p *packing) readFills(attrs store.Attrs, t store.Type) {
	fills := slices.Concat(attrs["_FillValue"].Numbers, NumbersIn(attrs["missing_value"]))
	if attrs["_FillValue"].Numbers == nil && t.Size() > 1 && p.wrap == 0 {
		fills = append(fills, t.DefaultFill())
	}
	for _, fill := range fills {
		fill = p.unsigned(roundedTo(t, fill))
		// Zero is too common a value to be taken as missing.
		needsMarking := p.scaled() || fill != 0 && math.Abs(fill) < ObviousFill
		if needsMarking && !slices.Contains(p.fills, fill) {
			p.fills = append(p.fills, fill)
		}
	}
}

func (p *packing) readRange(attrs store.Attrs, t store.Type) {
	limits := [2]float64{math.Inf(-1), math.Inf(1)}
	for side, name := range []string{"valid_min", "valid_max"} {
		attr, at := attrs[name], 0
		if len(attrs["valid_range"].Numbers) == 2 {
			attr, at = attrs["valid_range"], side
		}
		switch {
		case attr.Numbers == nil:
		case isFloat(attr.Type) && !isFloat(t):
			// This is a limit of the unpacked values. That is against CF, but common.
			if p.scale < 0 {
				side = 1 - side
			}
			limits[side] = math.Round((attr.Numbers[at] - p.offset) / p.scale)
		default:
			limits[side] = p.unsigned(roundedTo(t, attr.Numbers[at]))
		}
	}
	p.least, p.most = limits[0], limits[1]
	if !(p.least < p.most) { // Some writers never fill the range in, so that it holds nothing.
		p.dropRange()
	}
}

func (p *packing) dropRange() { p.least, p.most = math.Inf(-1), math.Inf(1) }

// unpack replaces each stored number x of a row by
//
//	(x scale + offset) factor + shift
//
// A missing value becomes NaN, unless it is as large as [ObviousFill].
func unpack[F domain.Float](row []F, p *packing, factor, shift float64) {
	for i, stored := range row {
		x := p.unsigned(float64(stored))
		for _, fill := range p.fills {
			if F(x) == F(fill) {
				x = math.NaN()
			}
		}
		if math.Abs(x) < ObviousFill {
			if x < p.least || x > p.most {
				x = math.NaN()
			}
			x = float64((float64(x*p.scale)+p.offset)*factor) + shift
		}
		row[i] = F(x)
	}
}

// Values reads and unpacks a small variable, such as a coordinate. Its valid range
// is not applied, since that of an axis is often left over from its first record.
func Values(v *store.Var) ([]float64, error) {
	values, err := v.Floats()
	if err != nil {
		return nil, err
	}
	if _, err := unpackAll(v, values); err != nil {
		return nil, err
	}
	return values, nil
}

// unpackAll unpacks the stored values of a small variable in place. Its error does not name the file.
func unpackAll(v *store.Var, values []float64) (packing, error) {
	attrs, _ := v.Attrs() // They were read with the values.
	p, err := readPacking(attrs, v.Type)
	if err != nil {
		return p, fmt.Errorf("variable %s: %w", v.Name, err)
	}
	p.dropRange()
	unpack(values, &p, 1, 0)
	return p, nil
}
