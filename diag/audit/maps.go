package audit

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/model"
)

// A Map is some numbers for every column, at one time or over one interval. Its
// Area, Lon and Lat belong to the audit, and must not be changed.
type Map struct {
	Source, Calendar string
	Time             string
	Start, End       string // of the interval, or of a mean's period; or ""
	Alone            bool   // no other series is mapped with it

	Grid     domain.Grid // of one level
	Area     []float64   // of each column; on land it may be a fill value [m2]
	Lon, Lat []float64   // nil if unknown
	Layers   []Layer     // of the layered fields
	Fields   []MapField
}

// A MapField is one of the numbers of a map. It is NaN where there is none.
type MapField struct {
	Key         string
	Units       string // as CF spells them
	Description string
	Layered     bool      // it has a plane for each layer, the top one first
	Values      []float64 // in array order

	// Quantity names the quantity that the field is about, and Kind says what it is
	// to that quantity. A content or a change is for each square metre of the column.
	Quantity string
	Kind     ColumnKind
}

// mapField is a number of a record, for each column.
func mapField(quantity string, kind ColumnKind, values []float64) MapField {
	c := standardColumns.Of(quantity, kind)
	return MapField{Key: c.Key, Units: c.Units, Description: c.Description, Values: values, Quantity: quantity, Kind: kind}
}

// Field returns the values with a key, or nil.
func (m *Map) Field(key string) []float64 {
	if at := slices.IndexFunc(m.Fields, func(f MapField) bool { return f.Key == key }); at >= 0 {
		return m.Fields[at].Values
	}
	return nil
}

// contentMaps are a state's heat and salt in each column [degC m, psu m]: over
// the whole depth, and then in each layer.
type contentMaps struct {
	planes [2][][]float64
	parts  int // those of the division that are mapped
}

func newContentMaps(columns int, mapped []*layering) *contentMaps {
	m := &contentMaps{}
	for _, l := range mapped {
		m.parts = l.part(len(l.layers), 0)
		for range l.layers {
			for q := range m.planes {
				m.planes[q] = append(m.planes[q], slices.Repeat([]float64{math.NaN()}, columns))
			}
		}
	}
	return m
}

// contentMap turns a point's columns into J/m2 and kg/m2, with their change.
func (b *book) contentMap(p, first *point, layers []Layer) *Map {
	m := &Map{
		Source: b.Name, Time: b.Date(p.time), Layers: layers,
		Grid: b.Mesh.Grid.Surface(), Area: b.Mesh.Area.Data, Lon: b.where.lon.Data, Lat: b.where.lat.Data,
	}
	if b.Dated {
		m.Calendar = b.Calendar.String()
	}
	if period := p.state.Period; period.Start != period.End {
		m.Start, m.End = b.Date(period.Start), b.Date(period.End)
	}
	factors := [...]float64{b.constants.Rho0 * b.constants.Cp, b.constants.Rho0 / 1000}
	for q, units := range []string{"J m-2", "kg m-2"} {
		name := model.Quantity(q).String()
		add := func(prefix string, from, to int) {
			var content, change []float64
			for n := from; n < to; n++ {
				for c, x := range p.maps.planes[q][n] {
					if !p.has(model.Quantity(q)) {
						x = math.NaN()
					}
					content, change = append(content, x*factors[q]), append(change, (x-first.maps.planes[q][n][c])*factors[q])
				}
			}
			m.Fields = append(m.Fields,
				MapField{prefix + keys.MapContent[q], units, name + " content of the column", from > 0, content, name, KindContent},
				MapField{prefix + keys.MapChange[q], units, "change in " + name + " content since the first record", from > 0, change, name, KindChange})
		}
		if add("", 0, 1); layers != nil {
			add("layer_", 1, 1+len(layers))
		}
	}
	return m
}
