// Package suggest writes the remedy for a mistyped name.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Among asks whether the nearest known name was meant, or lists them all if
// none is near.
func Among(typed string, known []string) string {
	const tooFar = 3 // A name that is this many edits away is not suggested.
	best := ""
	bestDistance := tooFar
	for _, name := range known {
		edits := distance(strings.ToLower(typed), strings.ToLower(name))
		if edits < bestDistance && edits < len(name) {
			best = name
			bestDistance = edits
		}
	}
	if best == "" {
		return "choose from " + strings.Join(known, ", ")
	}
	return fmt.Sprintf("did you mean %q?", best)
}

// distance counts the typing mistakes between two names. Two letters that changed
// places count as one mistake.
func distance(a, b string) int {
	edits := levenshtein.Distance(a, b, nil)
	if edits == 2 && slices.Equal(sortedLetters(a), sortedLetters(b)) {
		return 1
	}
	return edits
}

func sortedLetters(name string) []rune { return slices.Sorted(slices.Values([]rune(name))) }
