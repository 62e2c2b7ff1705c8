package integrate

import "github.com/hsbdiag/hsbdiag/internal/ocean"

// These are the sizes of what is kept for each column of a mesh [bytes].
const (
	cutBytes       = 10                    // a level and a share
	positionsBytes = 2 * ocean.PlaneBytes  // a longitude and a latitude
	mapBytes       = 4 * ocean.PlaneBytes  // one tracer: its first and present content, and the two planes of its map
	stagedBytes    = 60 * ocean.PlaneBytes // a slab of each stage
)

// reserveForSettings sets aside what the settings need for as long as the summer lasts.
func (s *Summer) reserveForSettings() error {
	bytes, option := cutBytes*len(cutDepths(s.settings.Layers)), ""
	if s.settings.Region != nil || s.settings.Regions != "" {
		bytes += positionsBytes
	}
	if s.staged() {
		bytes += stagedBytes
		option = "--sum ddpdd"
	}
	for _, m := range s.run.Meshes {
		if err := s.run.Reserve(m, bytes, option); err != nil {
			return err
		}
	}
	return nil
}

// ReserveMaps sets aside the memory for some maps of each mesh. If they are byLayer, each has
// the layers of the settings too. The caller gives the memory back by calling release.
func (s *Summer) ReserveMaps(maps int, byLayer bool) (release func(), err error) {
	reserved := 0
	release = func() { s.run.Memory.Release(reserved) }
	for _, m := range s.run.Meshes {
		planes, option := 1, ""
		if byLayer {
			option = "--maps or some layers"
			planes += s.settings.Layers.Count()
			if s.settings.Layers.Levels {
				planes = 1 + m.Nz
			}
		}
		bytes := positionsBytes + maps*planes*len(s.run.Quantities.WithTracers())*mapBytes
		bytes += planes * ocean.PlaneBytes // One field is copied while it is saved.
		if err := s.run.Reserve(m, bytes, option); err != nil {
			release()
			return nil, err
		}
		reserved += bytes * m.Columns()
	}
	return release, nil
}
