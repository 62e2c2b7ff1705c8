package cf

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel/steady"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// This file works out the thickness of the cells on the vertical coordinates of CF's appendix D. Each gives the height
// of a surface from the sea level, the depth of the floor, and some coefficients of that surface.

// formulaThickness is the name of the variable that holds the outcome.
const formulaThickness = "thickness by formula"

// coefficients holds the terms of a formula that are no fields, at one surface between two levels.
type coefficients map[string]float64

// A heightFormula returns the height of surface n, counted from the top, in a column with some sea level and depth [m].
type heightFormula func(c coefficients, n int) func(eta, depth float64) float64

var heightFormulas = map[string]heightFormula{
	"ocean_sigma_coordinate": func(c coefficients, _ int) func(eta, depth float64) float64 {
		sigma := c["sigma"]
		return func(eta, depth float64) float64 { return eta + float64(sigma*(depth+eta)) }
	},
	"ocean_s_coordinate": func(c coefficients, _ int) func(eta, depth float64) float64 {
		s, a, b, critical := c["s"], c["a"], c["b"], c["depth_c"]
		stretched := (1-b)*sinh(a*s)/sinh(a) + float64(b*(tanh(a*(s+0.5))/(2*tanh(0.5*a))-0.5))
		return func(eta, depth float64) float64 {
			return float64(eta*(1+s)) + float64(critical*s) + float64((depth-critical)*stretched)
		}
	},
	romsFirstForm: func(c coefficients, _ int) func(eta, depth float64) float64 {
		s, stretched, critical := c["s"], c["C"], c["depth_c"]
		return func(eta, depth float64) float64 {
			atRest := float64(critical*s) + float64((depth-critical)*stretched)
			return atRest + float64(eta*(1+atRest/depth))
		}
	},
	romsSecondForm: func(c coefficients, _ int) func(eta, depth float64) float64 {
		s, stretched, critical := c["s"], c["C"], c["depth_c"]
		return func(eta, depth float64) float64 {
			return eta + float64((eta+depth)*((float64(critical*s)+float64(depth*stretched))/(critical+depth)))
		}
	},
	"ocean_sigma_z_coordinate": func(c coefficients, _ int) func(eta, depth float64) float64 {
		sigma, level, critical := c["sigma"], c["zlev"], c["depth_c"]
		return func(eta, depth float64) float64 {
			if field.IsFill(sigma) {
				return max(level, -depth)
			}
			return eta + float64(sigma*(min(critical, depth)+eta))
		}
	},
	"ocean_double_sigma_coordinate": func(c coefficients, n int) func(eta, depth float64) float64 {
		sigma, z1, z2, a, reference := c["sigma"], c["z1"], c["z2"], c["a"], c["href"]
		isUpper := float64(n) <= c["k_c"]
		return func(_, depth float64) float64 {
			divide := float64(0.5*(z1+z2)) + float64(0.5*(z1-z2)*tanh(2*a/(z1-z2)*(depth-reference)))
			if isUpper {
				return -sigma * divide
			}
			return -divide - float64((sigma-1)*(depth-divide))
		}
	},
}

// The standard names of the two coordinates of ROMS.
const (
	romsFirstForm  = "ocean_s_coordinate_g1"
	romsSecondForm = "ocean_s_coordinate_g2"
)

func sinh(x float64) float64 { return (steady.Exp(x) - steady.Exp(-x)) / 2 }

func tanh(x float64) float64 { return 1 - 2/(steady.Exp(2*max(-20, min(x, 20)))+1) }

// A parametricAxis is a vertical coordinate with a formula.
type parametricAxis struct {
	file  *store.Dataset
	dim   store.Dim
	form  string            // its standard name
	terms map[string]string // the variable of each term, at the surfaces between the levels
}

// termsIn reads the attribute formula_terms, as in "sigma: lev eta: zos".
func termsIn(v *store.Var) map[string]string {
	attrs, _ := v.Attrs() // Attributes that cannot be read name no terms.
	terms := map[string]string{}
	for pair := range slices.Chunk(strings.Fields(strings.ReplaceAll(attrs.Text("formula_terms"), ":", " ")), 2) {
		terms[pair[0]] = pair[len(pair)-1]
	}
	return terms
}

// findParametricAxis returns nil if a file has none.
func findParametricAxis(file *store.Dataset, scanner *field.Scanner) *parametricAxis {
	if axis := axisOfROMS(file); axis != nil {
		return axis
	}
	for _, v := range file.Vars {
		if len(v.Dims) != 1 || v.Dims[0].Name != v.Name {
			continue
		}
		attrs, _ := v.Attrs() // Attributes that cannot be read name no formula.
		axis := &parametricAxis{file: file, dim: v.Dims[0], form: attrs.Text("standard_name"), terms: termsIn(v)}
		if heightFormulas[axis.form] == nil {
			continue
		}
		for term, name := range axis.terms {
			if bounds := scanner.BoundsOf(name); bounds != nil && slices.Contains(file.Var(name).Dims, axis.dim) {
				axis.terms[term] = bounds.Name
			}
		}
		if bounds := scanner.BoundsOf(v.Name); bounds != nil {
			maps.Copy(axis.terms, termsIn(bounds))
		}
		return axis
	}
	return nil
}

// A level is the formulas of its two surfaces.
type level [2]func(eta, depth float64) float64

// levels returns them in the order of the file.
func (p *parametricAxis) levels() ([]level, error) {
	nz := p.dim.Len
	surfaces := make([]coefficients, 2*nz)
	for n := range surfaces {
		surfaces[n] = coefficients{}
	}
	places, err := p.surfacesOfLevels()
	if err != nil {
		return nil, err
	}
	for _, term := range slices.Sorted(maps.Keys(p.terms)) {
		if term == "eta" || term == "depth" {
			continue
		}
		v, err := p.variableOf(term)
		if err != nil {
			return nil, err
		}
		values, err := steadyValues(v)
		if err != nil {
			return nil, err
		}
		for n, c := range surfaces {
			switch {
			case len(values) == 1 && !slices.Contains(v.Dims, p.dim):
				c[term] = values[0]
			case places != nil && slices.Contains(v.Dims, p.file.Var(p.terms["s"]).Dims[0]):
				c[term] = values[places[n]]
			case len(values) == 2*nz:
				c[term] = values[n]
			case len(values) == nz+1:
				c[term] = values[(n+1)/2]
			default:
				return nil, fmt.Errorf("its term %s (%s) has no bounds", term, v.Name)
			}
		}
	}
	levels := make([]level, nz)
	for n, c := range surfaces {
		levels[n/2][n%2] = heightFormulas[p.form](c, n/2+1)
	}
	return levels, nil
}

func (p *parametricAxis) variableOf(term string) (*store.Var, error) {
	v := p.file.Var(p.terms[term])
	if v == nil {
		return nil, fmt.Errorf("its term %s (%s) is not in the file", term, cmp.Or(p.terms[term], "unnamed"))
	}
	return v, nil
}

// neededTerms lists those of each form, beside the sea level, which counts as 0 if the axis does not name it.
var neededTerms = map[string][]string{
	"ocean_sigma_coordinate":        {"sigma", "depth"},
	"ocean_s_coordinate":            {"s", "a", "b", "depth_c", "depth"},
	romsFirstForm:                   {"s", "C", "depth_c", "depth"},
	romsSecondForm:                  {"s", "C", "depth_c", "depth"},
	"ocean_sigma_z_coordinate":      {"sigma", "zlev", "depth_c", "depth"},
	"ocean_double_sigma_coordinate": {"sigma", "z1", "z2", "a", "href", "k_c", "depth"},
}

// thickness returns the variable of the thickness, or else an error that reads as a clause about the axis.
func (p *parametricAxis) thickness(scanner *field.Scanner) (*store.Var, error) {
	for _, term := range neededTerms[p.form] {
		if _, err := p.variableOf(term); err != nil {
			return nil, err
		}
	}
	levels, err := p.levels()
	if err != nil {
		return nil, err
	}
	depth, stored, err := p.fieldOf("depth", scanner)
	if err != nil {
		return nil, err
	}
	var eta field.Field
	if p.terms["eta"] != "" {
		eta, stored, err = p.fieldOf("eta", scanner)
		if err != nil {
			return nil, err
		}
		if eta.Var.Grid != depth.Var.Grid {
			return nil, fmt.Errorf("its terms %s and %s differ in size", eta.Name(), depth.Name())
		}
	}
	return deriveLike(stored, p.dim, field.Derivation{
		Name: formulaThickness, Path: p.file.Path, Sources: []field.Field{depth, eta},
		Formula: func(r *field.Reader, record, k int, box domain.Box, dst []float64) error {
			heights := field.Buffer[float64](r, field.Scratch, len(dst))
			clear(heights)
			err := field.Read(r, depth, box, 0, 1, dst)
			if sea := eta; sea.Present() && err == nil {
				sea.Record = record
				err = field.Read(r, sea, box, 0, 1, heights)
			}
			levels[k].measure(dst, heights)
			return err
		},
	}), nil
}

// measure replaces the depth of each column with the level's thickness there, given the sea level.
func (l level) measure(depths, seaLevels []float64) {
	for c, depth := range depths {
		eta := seaLevels[c]
		switch {
		case field.IsFill(depth) || field.IsFill(eta):
			depths[c] = math.NaN()
		case depth+eta < 0: // That is an error in a wet column.
			depths[c] = depth + eta
		default:
			depths[c] = math.Abs(l[1](eta, depth) - l[0](eta, depth))
		}
	}
}

// fieldOf returns a term that is a horizontal field [m], and its variable as the file has it.
func (p *parametricAxis) fieldOf(term string, scanner *field.Scanner) (field.Field, *store.Var, error) {
	stored, err := p.variableOf(term)
	if err != nil {
		return field.Field{}, nil, err
	}
	v, err := scanner.Variable(stored, false)
	if err != nil || v == nil || v.HasLevels() || v.Shape == field.Panels {
		return field.Field{}, nil, cmp.Or(err, fmt.Errorf("its term %s (%s) is not a horizontal field",
			term, stored.Name))
	}
	f := v.Field(0)
	var isLength bool
	f.Factor, isLength = field.LengthUnits.Factor(cmp.Or(v.Units, "m"))
	if !isLength {
		return f, nil, fmt.Errorf("its term %s (%s) is in %s, which is not a unit of length", term, v.Name, v.Units)
	}
	return f, stored, nil
}
