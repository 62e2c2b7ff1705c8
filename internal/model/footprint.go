package model

import (
	"fmt"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
)

// footprint returns the bytes of the 2-D arrays that a command keeps for a grid
// while it sweeps, and what the user could do without.
func (o *opener) footprint(g domain.Grid) (bytes int, remedy string) {
	const (
		plane  = 8
		cut    = 10
		mapped = 8 * plane  // heat and salt: first, now, and scaled with their changes
		staged = 60 * plane // a slab of each stage
	)
	s := o.settings
	perColumn := 3*plane + 2*((g.Nz+7)/8) + cut*len(s.Layers.Tops) // area, depth and a flux; two masks
	remedy = "give the job more"
	report := strings.HasSuffix(s.Output, ".html")
	if report {
		perColumn += 2 * mapped // it draws its maps too
	}
	if report || s.Maps != "" || s.Region != nil || s.Regions != "" {
		perColumn += 2 * plane // longitude and latitude
	}
	if layers := len(s.Layers.Tops); s.Maps != "" {
		if s.Layers.Levels {
			layers = g.Nz
		}
		perColumn, remedy = perColumn+mapped*(1+layers), remedy+", or do without --maps or some layers"
	}
	if s.Sum == "ddpdd" {
		perColumn, remedy = perColumn+staged, remedy+", or do without --sum ddpdd"
	}
	return perColumn * g.Columns(), remedy
}

// reserve sets a mesh's footprint aside until the run is closed. It comes before
// anything of the mesh's size is allocated.
func (o *opener) reserve(m *Mesh) error {
	bytes, remedy := o.footprint(m.Grid)
	if err := memory.Check(float64(bytes)); err != nil {
		return fmt.Errorf("%s: this work on its grid of %v %w; %s", m.Name, m.Grid, err, remedy)
	}
	o.reserved += bytes
	memory.Reserve(bytes)
	return nil
}

// limitSubdomains lowers the threads to the number of simulated subdomains that
// can be at work together. Each has a window and chunks of its own.
func (o *opener) limitSubdomains() {
	if ni, nj, _ := o.settings.Layout(); ni*max(nj, 1) == 1 {
		return
	}
	for _, s := range o.Series {
		each := windowBytes + windowBytesPerThread + shapeOf(s.States[0].Fields()).chunkBytes
		o.Threads = max(1, min(o.Threads, memory.Room()/2/each))
	}
}
