package mitgcm

import (
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
)

// The kinds of stream that MITgcm writes unasked.
const (
	dumps   = "state"
	pickups = "pickup"
)

func kindOf(d *assemble.Dataset) string {
	switch stream := nameParts.FindStringSubmatch(d.Name)[1]; {
	case stream == "T" || stream == "S" || stream == "Eta":
		return dumps
	case strings.HasPrefix(stream, pickups+"."): // as in pickup.ckptA
		return pickups
	default:
		return stream
	}
}

// prepare is [assemble.Model.Prepare].
func prepare(in *assemble.Input) error {
	if err := in.CheckTiles(); err != nil {
		return err
	}
	jobs, err := jobsOf(in)
	if err != nil {
		return err
	}
	c, err := newClock(in, jobs)
	if err != nil {
		return err
	}
	g, err := findGrid(in)
	if err != nil {
		return err
	}
	own := slices.DeleteFunc(slices.Clone(in.Sets), func(d *assemble.Dataset) bool { return !d.Marks[isOwn] })
	for _, d := range own {
		if err := c.date(d); err != nil {
			return err
		}
		g.keepWholeColumns(in, d, c.requests[kindOf(d)])
		if err := g.moveTransports(in, d); err != nil {
			return err
		}
	}
	assemble.NameStreams(own, kindOf)

	// The grid and the first state come from inputs of float32, and so look rounded. But no tool rounds an MDS
	// file, and those that round mnc's files leave a history.
	wasEdited := func(d *assemble.Dataset) bool { return d.Attrs.Text("history") != "" }
	if in.Settings.RoundValues == "" && !slices.ContainsFunc(slices.Concat(own, g.sets), wasEdited) {
		in.Run.RoundValuesAreExact = true
	}
	if err := g.deriveCarriedTendencies(in, jobs, own); err != nil {
		return err
	}
	return g.addGeothermalInput(in, jobs)
}

// keepWholeColumns drops the variables that have only some of the levels. Of what rises, it keeps only the first.
func (g *grid) keepWholeColumns(in *assemble.Input, d *assemble.Dataset, asked streamRequest) {
	if levels := d.Lists[levelsList]; len(levels) > 0 {
		asked.firstLevel = levels[0]
	}
	for _, row := range names {
		for _, name := range in.Names.Of(row.Role) {
			v := d.Vars[name]
			switch isWhole := v != nil && v.Grid.Nz == g.Nz; {
			case v == nil:
			case row.OnlyLinear && (isWhole || asked.firstLevel == 1):
				d.Vars[name] = v.TopLevel()
			case !isWhole && (row.OnlyLinear || row.HasLevels && row.Role != assemble.Mask):
				delete(d.Vars, name)
				d.Marks[lacksLevels] = true
			case !row.HasLevels && v.Grid.Nz == 1: // mnc gives it an axis of one level.
				d.Vars[name] = v.TopLevel()
			}
		}
	}
}
