package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// A summaryGroup is the summaries of one simulation and region in plain words, with a paragraph for each quantity.
type summaryGroup struct {
	Heading    string
	Paragraphs []string
}

// summaryGroups puts some summaries into words, by simulation and region.
func summaryGroups(summaries []audit.Summary) (groups []summaryGroup) {
	type groupKey struct{ simulation, region string }
	var keys []groupKey
	for _, s := range summaries {
		if key := (groupKey{s.Simulation, s.Region}); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	for _, key := range keys {
		var group summaryGroup
		for _, s := range summaries {
			if key != (groupKey{s.Simulation, s.Region}) {
				continue
			}
			when := describeDates(s.Interval)
			group.Heading = cmp.Or(group.Heading, when)
			subject := titleOf(s.Quantity)
			if when != group.Heading {
				subject += " (" + when + ")"
			}
			text := subject + ": " + describeSummary(s)
			if s.Share != nil && s.Bound != nil {
				text += " In all, the residual is " + shortNumber(*s.Share, 2) + " of the inventory."
			}
			if s.Onset != "" {
				text += describeOnset(s.Interval, s.Onset)
			}
			group.Paragraphs = append(group.Paragraphs, text)
		}
		groups = append(groups, group)
	}
	return groups
}

func describeOnset(in audit.Interval, onset string) string {
	if len(onset) == len(in.Start) && onset <= in.Start {
		return " The leak was most likely there from the start."
	}
	return " The leak most likely began on " + dateWithin(in, onset) + "."
}

func describeDates(in audit.Interval) string {
	return fmt.Sprintf("%s, %s to %s",
		inRegion(in.Source, in.Region), dateWithin(in, in.Start), dateWithin(in, in.End))
}

// dateWithin leaves out the time of day, if an interval ends in another year than it starts.
func dateWithin(in audit.Interval, time string) string {
	if yearOf(dayOf(in.Start)) != yearOf(dayOf(in.End)) {
		return dayOf(time)
	}
	return shortDate(time)
}

// describeSummary says what the ocean gained, how much of that the fluxes explain, and what remains.
func describeSummary(s audit.Summary) string {
	rate := func(x float64, digits int) string { return shortNumber(x, digits) + " " + s.Units }
	verb := func(x float64, positive, negative string) string {
		if x < 0 {
			return negative + " " + rate(-x, 4)
		}
		return positive + " " + rate(x, 4)
	}
	text := cmp.Or(s.Holder, "the ocean") + " " + verb(s.Change, "gained", "lost")
	lacking := "Missing: " + strings.Join(s.Lacking, ", ") + "."
	if len(s.Terms) == 0 && s.Bound == nil {
		return text + ". The files have no flux to explain that. " + lacking
	}
	remainder := shortNumber(s.Residual, 3) + " +/- " + rate(s.Uncertainty, 2)
	if s.Bound == nil {
		return fmt.Sprintf("%s, and the fluxes that are there %s. That leaves %s unexplained. %s",
			text, verb(s.Input, "added", "removed"), remainder, lacking)
	}
	text += fmt.Sprintf(", and the fluxes %s. That leaves a residual of %s",
		verb(s.Input, "added", "removed"), remainder)
	// The bound would only repeat the residual of a leak that is known sharply. But a residual that is no
	// leak may be known sharply too, as it is the model's own round-off, and must not read as one.
	if s.Onset == "" || s.Uncertainty >= math.Abs(s.Residual)/100 {
		text += ", so the mean leak is at most " + rate(*s.Bound, 3)
	}
	if s.MayLack {
		return text + ", if no flux is missing."
	}
	return text + "."
}

// summary adds some summaries, each simulation's under a heading.
func (p *textPage) summary(summaries []audit.Summary) {
	for _, group := range summaryGroups(summaries) {
		p.list("summary of the series "+group.Heading+":", group.Paragraphs)
	}
}
