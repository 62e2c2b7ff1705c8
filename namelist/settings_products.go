package namelist

import "cmp"

// validateProducts checks the settings that ask for further numbers from a long run.
func (s *Settings) validateProducts() error {
	const highestDegree = 5
	return cmp.Or(within("latitudes", s.Latitudes, 90), withinIfSet("drift-degree", s.DriftDegree, highestDegree))
}
