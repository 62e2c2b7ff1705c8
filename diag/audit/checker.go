package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A checker puts a [Check] together from the verdicts on the parts of a run.
//
// The main part is the outermost grid, or its interior. A region or a nest can only make that verdict worse by failing.
// If the settings ask for the regions alone, they take its place for each quantity whose transports are there.
type checker struct {
	*Audit
	summed []*summedSeries // any series that have been summed whole already
	main   *RegionCheck    // nil until it is needed
	result *Check
}

func (c *checker) check(ctx context.Context) (*Check, error) {
	c.result = &Check{Verdict: hsb.Pass, Causes: []string{}, Summary: []Summary{}, Provenance: c.Provenance()}
	c.note(c.run.NotChecked...)
	c.note(c.run.TracersNotJudged)
	var series []*ocean.Series
	for _, s := range c.run.Series {
		series = append(series, s.WithOpening())
		if s.Opening != nil {
			c.summed = nil // They lack that state.
		}
	}
	grids := byGrid(series)
	if err := c.judgeRegions(ctx, grids[0]); err != nil {
		return nil, err
	}
	for n, q := range c.run.Quantities.Judged() {
		if err := c.concludeOn(ctx, grids[0], n, q); err != nil {
			return nil, err
		}
	}
	if c.main != nil {
		c.result.Series = append(c.main.seriesWorthListing(), c.result.Series...)
		c.note(unjudgedSimulations(c.main.series, c.main.Series)...)
		c.note(uncoveredTimes(c.run.Quantities, c.main.Series)...)
		c.note(unreachedStates(c.run.Quantities, c.main)...)
	}
	if err := c.judgeNests(ctx, grids[1:]); err != nil {
		return nil, err
	}
	for _, q := range c.result.Quantities {
		c.result.Causes = append(c.result.Causes, q.Causes...)
		c.result.Verdict = c.result.Verdict.Worse(q.Verdict)
	}
	if c.result.Verdict == hsb.Undecided {
		c.result.Request = c.requestedLines(c.settings.Transports || c.run.Series[0].FindInterior != nil)
	}
	c.result.NotChecked, c.result.Warnings = ocean.AppendNew([]string{}, c.result.NotChecked...), c.Warnings()
	return c.result, nil
}

// seriesWorthListing leaves out those that the model wrote unasked, and that have no interval, unless that is all.
func (c *RegionCheck) seriesWorthListing() (listed []SeriesCheck) {
	for n, s := range c.series {
		if !s.IsUnasked || len(c.Series[n].Intervals) > 0 {
			listed = append(listed, c.Series[n])
		}
	}
	if listed == nil {
		return slices.Clone(c.Series)
	}
	return listed
}

// note says that some things were not checked. It passes over "".
func (c *checker) note(texts ...string) {
	c.result.NotChecked = append(c.result.NotChecked, withoutEmpty(slices.Clone(texts))...)
}

// byGrid groups some series by their nest. The outermost comes first.
func byGrid(series []*ocean.Series) (grids [][]*ocean.Series) {
	for _, s := range series {
		at := slices.IndexFunc(grids, func(grid []*ocean.Series) bool { return grid[0].Nest == s.Nest })
		if at < 0 {
			at, grids = len(grids), append(grids, nil)
		}
		grids[at] = append(grids[at], s)
	}
	return grids
}

// judgeGrid judges the interior of a grid if it has one, and the transports to go with it. Otherwise it judges all.
func (c *checker) judgeGrid(ctx context.Context, grid []*ocean.Series) (*RegionCheck, error) {
	parts, rim, err := interiorsOf(grid)
	if err != nil {
		return nil, err
	}
	if parts != nil {
		c.note(rim)
		return c.judgeParts(ctx, parts)
	}
	all := slices.DeleteFunc(slices.Clone(c.summed), func(s *summedSeries) bool { return s.Nest != grid[0].Nest })
	if len(all) == 0 {
		all, err = c.sumSome(ctx, grid, noExtras)
		if err != nil {
			return nil, err
		}
	}
	return c.judgeTogether(ctx, all)
}

// judgeRegions judges each region of the settings.
func (c *checker) judgeRegions(ctx context.Context, grid []*ocean.Series) error {
	if c.settings.Region == nil && c.settings.Regions == "" {
		return nil
	}
	if has, err := anyHasTransports(grid); !has || err != nil {
		c.note("the regions by themselves, as there are no lateral transports; " + c.run.Advice.WriteTransports)
		return err
	}
	regions, err := c.run.Regions(grid[0].Mesh)
	if err != nil {
		return err
	}
	for n, region := range regions {
		parts, err := partsInRegion(c.run, grid, n)
		if errors.Is(err, errNoWater) && !c.settings.OnlyRegions {
			c.note(fmt.Sprintf("the region %s, which %v", region.Name, errNoWater))
			continue
		}
		if err != nil {
			return err
		}
		judged, err := c.judgeParts(ctx, parts)
		if err != nil {
			return err
		}
		c.keepThoseWithTransports(judged)
		c.result.Regions = append(c.result.Regions, judged)
	}
	return nil
}

// keepThoseWithTransports leaves out of a region's verdict the quantities that have no transports at all.
func (c *checker) keepThoseWithTransports(region *RegionCheck) {
	lacks := func(quantity string) bool {
		return !slices.ContainsFunc(region.series, func(s *summedSeries) bool { return s.hasTransportOf[quantity] })
	}
	region.Verdict = hsb.Pass
	for _, q := range region.Quantities {
		if !lacks(q.Quantity) {
			region.Verdict = region.Verdict.Worse(q.Verdict)
			continue
		}
		c.note("the " + q.Quantity + " in each region by itself, as the files have no transport of it")
	}
	region.Quantities = slices.DeleteFunc(region.Quantities, func(q QuantityCheck) bool { return lacks(q.Quantity) })
	region.Summary = slices.DeleteFunc(region.Summary, func(s Summary) bool { return lacks(s.Quantity) })
}

// concludeOn gives the verdict on a quantity, which is at some place among those that are judged.
func (c *checker) concludeOn(ctx context.Context, grid []*ocean.Series, n int, q *ocean.Quantity) error {
	var worst *QuantityCheck
	var summaries []Summary
	for _, region := range c.result.Regions {
		for at, own := range region.Quantities {
			if own.Quantity == q.Name && (worst == nil || worst.Verdict.Worse(own.Verdict) != worst.Verdict) {
				worst = &region.Quantities[at]
			}
		}
		summaries = append(summaries, summariesOf(region, q.Name)...)
	}
	if worst != nil && c.settings.OnlyRegions {
		c.note(outsideRegions)
		c.result.Quantities = append(c.result.Quantities, *worst)
		c.result.Summary = append(c.result.Summary, summaries...)
		return nil
	}
	if c.main == nil {
		var err error
		c.main, err = c.judgeGrid(ctx, grid)
		if err != nil {
			return err
		}
		warnOfEarlyEnd(c.run, c.main.series)
	}
	c.result.Quantities = append(c.result.Quantities, c.main.Quantities[n])
	c.result.Summary = append(c.result.Summary, summariesOf(c.main, q.Name)...)
	if worst != nil {
		c.takeIfFailing(*worst)
	}
	return nil
}

func summariesOf(region *RegionCheck, quantity string) []Summary {
	return slices.DeleteFunc(slices.Clone(region.Summary), func(s Summary) bool { return s.Quantity != quantity })
}

// takeIfFailing puts the verdict of a further part in the place of one that does not fail, if it fails itself.
func (c *checker) takeIfFailing(further QuantityCheck) {
	for n, q := range c.result.Quantities {
		if q.Quantity == further.Quantity && q.Verdict != hsb.Fail && further.Verdict == hsb.Fail {
			c.result.Quantities[n] = further
		}
	}
}

// judgeNests judges the further grids, and names those in which something is left undecided.
func (c *checker) judgeNests(ctx context.Context, grids [][]*ocean.Series) error {
	unjudged := maps.Clone(c.run.Nests)
	delete(unjudged, c.run.Series[0].Nest)
	for _, grid := range grids {
		nest, err := c.judgeGrid(ctx, grid)
		if err != nil {
			return err
		}
		c.result.Series = append(c.result.Series, nest.Series...)
		prefix := grid[0].Nest
		if nest.Name == "" {
			continue
		}
		nest.Name = "nest " + prefix + "*"
		c.result.Regions = append(c.result.Regions, nest)
		for _, q := range nest.Quantities {
			c.takeIfFailing(q)
		}
		if nest.Verdict != hsb.Undecided {
			delete(unjudged, prefix)
		}
	}
	for _, prefix := range slices.Sorted(maps.Keys(unjudged)) {
		c.note(unjudged[prefix] + "; --from " + prefix + " says what it lacks")
	}
	return nil
}
