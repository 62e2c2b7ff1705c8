package audit

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A Map is some numbers for every column, at one time or over one interval. Its
// Area, Lon and Lat belong to the audit, and must not be changed.
type Map struct {
	Source, Calendar string
	Time             string
	Start, End       string // of the interval or of a mean's period, or else ""
	Alone            bool   // whether this is the only series that is mapped

	Grid     domain.Grid // of one level
	Area     []float64   // of each column; on land it may be a fill value [m2]
	Lon, Lat []float64   // nil if they are not known
	Layers   []Layer     // of the layered fields
	Fields   []MapField
}

// A Layer is a range of depths, or one level.
type Layer struct {
	Name  string
	Depth float64 // of its top or, for a level, of its middle; NaN for a level with no water [m]
}

// A MapField is one of the numbers of a map. It is NaN where there is none.
type MapField struct {
	Key         string
	Units       string // as CF spells them
	Description string
	Layered     bool      // whether it has a plane for each of the map's layers, in their order
	Values      []float64 // in array order

	// Quantity names the quantity that the field is about, and Kind says what it is
	// to that quantity. A content or a change is for each square metre of the column.
	Quantity string
	Kind     ColumnKind
}

// Field returns the values with a key, or nil.
func (m *Map) Field(key string) []float64 {
	if at := slices.IndexFunc(m.Fields, func(f MapField) bool { return f.Key == key }); at >= 0 {
		return m.Fields[at].Values
	}
	return nil
}

// newMap returns a map of a series at some time, which has no fields yet.
func (s *summedSeries) newMap(positions ocean.Positions, time calendar.Time) *Map {
	return &Map{
		Source: s.Name, Calendar: s.CalendarName(), Time: s.Date(time),
		Grid: s.Mesh.Grid.Surface(), Area: s.Mesh.Area.Data, Lon: positions.Lon.Data, Lat: positions.Lat.Data,
	}
}

// A contentMapper hands over the maps of the contents of one series.
type contentMapper struct {
	series    *summedSeries
	positions ocean.Positions
	layers    []Layer // nil if only the whole depth is mapped
	use       func(*Map) error
	first     integrate.ContentMaps // of the first point, from which changes count
}

func newContentMapper(s *summedSeries, mapped []*integrate.Layering, use func(*Map) error) (*contentMapper, error) {
	positions, err := s.Mesh.Positions(s.run.NewReader())
	m := &contentMapper{series: s, positions: positions, use: use}
	for _, layering := range mapped[1:] {
		for _, layer := range layering.Layers {
			m.layers = append(m.layers, Layer{Name: layer.Name, Depth: layer.Depth})
		}
	}
	return m, err
}

// handOver makes the map of the next point, and passes it on.
func (c *contentMapper) handOver(p *point) error {
	if c.first == nil {
		c.first = p.Maps
	}
	s := c.series
	m := s.newMap(c.positions, p.time)
	m.Layers = c.layers
	m.Alone = len(s.run.Series) == 1
	if period := p.state.Period; !period.IsInstant() {
		m.Start, m.End = s.Date(period.Start), s.Date(period.End)
	}
	for _, q := range s.Quantities.WithTracers() {
		m.Fields = append(m.Fields, c.fields(p, q, false)...)
		if c.layers != nil {
			m.Fields = append(m.Fields, c.fields(p, q, true)...)
		}
	}
	return c.use(m)
}

// fields returns a quantity's content and its change, over the whole depth or else in each layer.
func (c *contentMapper) fields(p *point, q *ocean.Quantity, layered bool) []MapField {
	stem, firstPlane, planes := q.Name, 0, 1
	if layered {
		stem, firstPlane, planes = "layer_"+q.Name, 1, len(c.layers)
	}
	columns := c.series.Mesh.Columns()
	contents := slices.Repeat([]float64{math.NaN()}, planes*columns)
	changes := slices.Clone(contents)
	if p.state.Has(q) {
		if c.first[q.Index] == nil { // A passive tracer may be missing from the first records.
			c.first[q.Index] = p.Maps[q.Index]
		}
		factor := q.Content.Factor(c.series.run.Constants)
		for n := range planes {
			before := c.first[q.Index][firstPlane+n]
			for column, amount := range p.Maps[q.Index][firstPlane+n] {
				contents[n*columns+column] = amount * factor
				changes[n*columns+column] = (amount - before[column]) * factor
			}
		}
	}
	units := q.Content.Units.Per("m-2")
	return []MapField{
		{
			Key: stem + "_" + units.Key(), Units: string(units), Description: q.Name + " content of the column",
			Layered: layered, Values: contents, Quantity: q.Name, Kind: KindContent,
		},
		{
			Key: stem + "_change_" + units.Key(), Units: string(units),
			Description: "change in " + q.Name + " content since the first record",
			Layered:     layered, Values: changes, Quantity: q.Name, Kind: KindChange,
		},
	}
}
