package model

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A packing turns stored numbers into values, as in sections 2.5.1 and 8.1 of CF.
// What is missing is told before the scale is applied.
type packing struct {
	scale, offset float64
	wrap          float64   // added to a negative number that is meant as unsigned
	fills         []float64 // those that do not give themselves away by their size
	least, most   float64   // the valid range, of numbers that have been wrapped but not scaled
}

func (p *packing) scaled() bool { return p.scale != 1 || p.offset != 0 || p.wrap != 0 }

func (p *packing) ranged() bool { return p.least > -obviousFill || p.most < obviousFill }

// plain reports whether the stored numbers are the values.
func (p *packing) plain() bool { return !p.scaled() && p.fills == nil && !p.ranged() }

func (p *packing) unsigned(x float64) float64 {
	if x < 0 {
		return x + p.wrap
	}
	return x
}

func isFloat(t store.Type) bool { return t == store.Float32 || t == store.Float64 }

// storedAs rounds an attribute that may have a wider type than its variable.
func storedAs(t store.Type, x float64) float64 {
	if t == store.Float32 {
		return float64(float32(x))
	}
	return x
}

func readPacking(a store.Attrs, t store.Type) (packing, error) {
	p := packing{scale: 1}
	for name, into := range map[string]*float64{"scale_factor": &p.scale, "add_offset": &p.offset} {
		if n, isNumber := a.Number(name); isNumber {
			*into = n
		} else if a.Text(name) != "" {
			return p, fmt.Errorf("its %s is the text %q; store it as a number", name, a.Text(name))
		}
	}
	if p.scale == 0 || math.IsNaN(p.scale*0+p.offset*0) {
		return p, errors.New("its scale_factor or add_offset is unusable; unpack or repack it")
	}
	signed := slices.Contains([]store.Type{store.Int8, store.Int16, store.Int32, store.Int64}, t)
	switch said := strings.ToLower(a.Text("_Unsigned")); {
	case said == "true" && signed:
		p.wrap = math.Ldexp(1, 8*t.Size())
	case said == "false" && !signed && !isFloat(t):
		return p, errors.New("its type is unsigned, but its attribute _Unsigned is false; store it in a signed type")
	}
	p.readFills(a, t)
	p.readRange(a, t)
	return p, nil
}

func (p *packing) readFills(a store.Attrs, t store.Type) {
	fills := slices.Concat(a["_FillValue"].Numbers, numbersIn(a["missing_value"]))
	if a["_FillValue"].Numbers == nil && t.Size() > 1 && p.wrap == 0 {
		fills = append(fills, t.DefaultFill())
	}
	for _, fill := range fills {
		// Zero is too common a value to be taken for a hole.
		fill = p.unsigned(storedAs(t, fill))
		if (p.scaled() || fill != 0 && math.Abs(fill) < obviousFill) && !slices.Contains(p.fills, fill) {
			p.fills = append(p.fills, fill)
		}
	}
}

func (p *packing) readRange(a store.Attrs, t store.Type) {
	limits := [2]float64{math.Inf(-1), math.Inf(1)}
	for side, name := range []string{"valid_min", "valid_max"} {
		attr, at := a[name], 0
		if len(a["valid_range"].Numbers) == 2 {
			attr, at = a["valid_range"], side
		}
		switch {
		case attr.Numbers == nil:
		case isFloat(attr.Type) && !isFloat(t): // against CF, but common: a limit of the unpacked values
			if p.scale < 0 {
				side = 1 - side
			}
			limits[side] = math.Round((attr.Numbers[at] - p.offset) / p.scale)
		default:
			limits[side] = p.unsigned(storedAs(t, attr.Numbers[at]))
		}
	}
	// A range that holds nothing was never filled in, as by IOIPSL.
	if p.least, p.most = limits[0], limits[1]; !(p.least < p.most) {
		p.least, p.most = math.Inf(-1), math.Inf(1)
	}
}

// unpack turns a row into factor times its values, plus shift. What is missing
// becomes NaN, unless it is as large as obviousFill.
func unpack[F domain.Float](row []F, p *packing, factor, shift float64) {
	for i, stored := range row {
		x := p.unsigned(float64(stored))
		for _, fill := range p.fills {
			if F(x) == F(fill) {
				x = math.NaN()
			}
		}
		if math.Abs(x) < obviousFill {
			if x < p.least || x > p.most {
				x = math.NaN()
			}
			x = float64((float64(x*p.scale)+p.offset)*factor) + shift
		}
		row[i] = F(x)
	}
}

// valuesOf reads and unpacks a small variable, such as a coordinate. Its valid
// range is not applied: that of an axis is often left from its first record.
func valuesOf(v *store.Var) ([]float64, error) {
	values, err := v.Floats()
	if err != nil {
		return nil, err
	}
	attrs, _ := v.Attrs() // Floats has read them
	p, err := readPacking(attrs, v.Type)
	if err != nil {
		return nil, fmt.Errorf("variable %s: %w", v.Name, err)
	}
	p.least, p.most = math.Inf(-1), math.Inf(1)
	unpack(values, &p, 1, 0)
	return values, nil
}
