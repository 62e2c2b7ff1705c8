package model

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Kinds of NEMO mesh, best first: a mesh_mask has the masks that the run used,
// whereas an input domain_cfg has only what it was given.
const (
	meshMask = iota
	meshInParts
	domainCfgOut
	domainCfg
	notMesh
)

// meshPart matches the files that NEMO 3.6 may split a mesh into.
var meshPart = regexp.MustCompile(`(^|[_.-])(mesh_hgr|mesh_zgr|byte_mask|mask|mesh)$`)

func isMeshPart(stem string) bool {
	return meshPart.MatchString(stem) && !strings.Contains(stem, "mesh_mask")
}

func meshRank(d *dataset) int {
	has := func(name string) bool { return d.vars[name] != nil }
	name := strings.ReplaceAll(strings.ToLower(d.name), "_", "")
	some := has("tmask") || has("e1t") || has("e2t") || has("top_level") || has("e3t_0") || d.numbers["e3t_1d"] != nil
	switch {
	case d.isRestart():
		return notMesh
	case some && strings.Contains(name, "meshmask") || has("tmask") && has("e1t"):
		return meshMask
	case isMeshPart(d.name) && (some || strings.HasSuffix(name, "zgr")):
		return meshInParts
	case some && strings.Contains(name, "domaincfgout"):
		return domainCfgOut
	case some && strings.Contains(name, "domaincfg") || has("top_level") && has("e1t"):
		return domainCfg
	}
	return notMesh
}

// A candidate is the datasets that make up one NEMO mesh.
type candidate struct {
	rank int
	sets []*dataset
}

func candidatesIn(sets []*dataset) (found []candidate) {
	family := func(d *dataset) string {
		return fmt.Sprint(filepath.Dir(d.path), "/", meshPart.ReplaceAllString(d.name, ""), d.rank.tiled)
	}
	for _, d := range sets {
		rank := meshRank(d)
		at := slices.IndexFunc(found, func(c candidate) bool {
			return rank == meshInParts && c.rank == rank && family(c.sets[0]) == family(d)
		})
		if at >= 0 {
			found[at].sets = append(found[at].sets, d)
		} else if rank != notMesh {
			found = append(found, candidate{rank, []*dataset{d}})
		}
	}
	return found
}

// findMesh returns the NEMO mesh for a dataset and its variable, which are nil
// if there is no series. It returns nothing if there is no such mesh.
func (o *opener) findMesh(d *dataset, v *variable) ([]*dataset, error) {
	pool := o.meshSets
	if pool == nil {
		pool = slices.Concat(o.sets, o.beside)
	}
	found := candidatesIn(pool)
	prefer := func(good func(c candidate) bool) {
		if slices.ContainsFunc(found, good) {
			found = slices.DeleteFunc(found, func(c candidate) bool { return !good(c) })
		}
	}
	if d == nil {
		prefer(func(c candidate) bool { return slices.Contains(o.sets, c.sets[0]) })
		prefer(func(c candidate) bool { return nest(c.sets[0]) == "" })
	} else {
		prefer(func(c candidate) bool { return c.sets[0] == d })
		prefer(func(c candidate) bool { return nest(c.sets[0]) == nest(d) })
		prefer(func(c candidate) bool { return filepath.Dir(c.sets[0].path) == filepath.Dir(d.path) })
	}
	// A lone mask.nc is more likely a set of basins than a third of a mesh.
	prefer(func(c candidate) bool { return c.rank != meshInParts || len(c.sets) > 1 })
	if len(found) == 0 {
		return nil, nil
	}
	best := slices.MinFunc(found, func(a, b candidate) int { return cmp.Compare(a.rank, b.rank) }).rank
	prefer(func(c candidate) bool { return c.rank == best })
	prefer(func(c candidate) bool {
		e1t := lookUp(c.sets, "e1t")
		return v != nil && e1t != nil && e1t.grid.Surface() == v.grid.Surface()
	})
	prefer(func(c candidate) bool { return c.sets[0].name == "mesh_mask" || c.sets[0].name == "domain_cfg" })
	if !slices.ContainsFunc(found, func(c candidate) bool { return c.sets[0].name != found[0].sets[0].name }) {
		// Rebuilt beside its tiles, or a copy in the directory of each leg.
		prefer(func(c candidate) bool { return !c.sets[0].rank.tiled })
		found = found[:1]
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%s and %s could each be the mesh; choose with --mesh", found[0].sets[0].label(), found[1].sets[0].label())
	}
	return found[0].sets, nil
}

// lookUp returns the first variable of any of the names in any of the datasets.
func lookUp(sets []*dataset, names ...string) *variable {
	for _, name := range names {
		for _, d := range sets {
			if v := d.vars[name]; v != nil && v.records > 0 {
				return v
			}
		}
	}
	return nil
}

func lookUpNumbers(sets []*dataset, name string) []float64 {
	for _, d := range sets {
		if n := d.numbers[name]; len(n) > 0 {
			return n
		}
	}
	return nil
}

// meshFor returns the mesh of a series, given its first dataset and its first
// and last states.
func (o *opener) meshFor(st *stream, d *dataset, first, last *State) (*Mesh, error) {
	lead := first.lead().v
	sets, err := o.findMesh(d, lead)
	if err != nil {
		return nil, err
	}
	if sets == nil {
		// Another model's grid, or none: take what the files around have.
		pool := slices.Concat(o.meshSets, []*dataset{d}, st.sets, slices.DeleteFunc(slices.Concat(o.sets, o.beside), o.hasTracer))
		pool = slices.DeleteFunc(pool, func(d *dataset) bool { return d.err != nil && !slices.Contains(o.meshSets, d) })
		return o.buildMesh(meshSource{sets: pool, first: first, last: last})
	}
	if o.meshes[sets[0]] == nil {
		if o.meshes[sets[0]], err = o.buildMesh(meshSource{sets: sets, nemo: true, first: first}); err != nil {
			return nil, err
		}
	}
	return o.meshes[sets[0]], nil
}

func (o *opener) openMeshAlone(paths []string) error {
	sets, err := o.findMesh(nil, nil)
	if err == nil && sets == nil {
		err = o.NoSeries(paths)
	}
	if err == nil {
		_, err = o.buildMesh(meshSource{sets: sets, nemo: true})
	}
	return err
}
