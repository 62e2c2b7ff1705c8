package nemo

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/cf"
)

// meshFileName matches the files that may hold a mesh.
var meshFileName = regexp.MustCompile(`(?i)mesh|(^|[_.-])mask[_.]|domain_?cfg`)

// partName matches the end of the names of the files that NEMO 3.6 may split a mesh into.
var partName = regexp.MustCompile(`(^|[_.-])(mesh_hgr|mesh_zgr|byte_mask|mask|mesh)$`)

// meshPart is [assemble.FileRules.MeshPart].
func meshPart(stem string) (mesh string, isPart bool) {
	return partName.ReplaceAllString(stem, "${1}"), partName.MatchString(stem) && !strings.Contains(stem, "mesh_mask")
}

// A meshKind is a kind of mesh file.
type meshKind int

// The kinds, best first. A mesh_mask has the masks that the run used, whereas
// a domain_cfg has only what the run was given.
const (
	meshMask meshKind = iota
	meshInParts
	domainCfgOut
	domainCfg
	notMesh
)

func meshKindOf(d *assemble.Dataset) meshKind {
	has := func(name string) bool { return d.Vars[name] != nil }
	hasMeshVariable := slices.ContainsFunc([]string{"tmask", cf.WidthX, cf.WidthY, "top_level", "e3t_0"}, has) ||
		d.Lists["e3t_1d"] != nil
	name := strings.ReplaceAll(strings.ToLower(d.Name), "_", "")
	switch _, isPart := meshPart(d.Name); {
	case isRestart(d):
		return notMesh
	case hasMeshVariable && strings.Contains(name, "meshmask") || has("tmask") && has(cf.WidthX):
		return meshMask
	case isPart && (hasMeshVariable || strings.HasSuffix(name, "zgr")):
		return meshInParts
	case hasMeshVariable && strings.Contains(name, "domaincfgout"):
		return domainCfgOut
	case hasMeshVariable && strings.Contains(name, "domaincfg") || has("top_level") && has(cf.WidthX):
		return domainCfg
	}
	return notMesh
}

// A meshFiles is the datasets that make up one mesh.
type meshFiles struct {
	kind meshKind
	sets []*assemble.Dataset
}

func (m meshFiles) first() *assemble.Dataset { return m.sets[0] }

// meshChoice is the meshes that could still be the right one.
type meshChoice []meshFiles

func meshesAmong(sets []*assemble.Dataset) (meshes meshChoice) {
	for _, d := range sets {
		kind := meshKindOf(d)
		if kind == notMesh {
			continue
		}
		at := slices.IndexFunc(meshes, func(m meshFiles) bool {
			return kind == meshInParts && m.kind == meshInParts && arePartsOfOneMesh(m.first(), d)
		})
		if at >= 0 {
			meshes[at].sets = append(meshes[at].sets, d)
		} else {
			meshes = append(meshes, meshFiles{kind, []*assemble.Dataset{d}})
		}
	}
	return meshes
}

func arePartsOfOneMesh(a, b *assemble.Dataset) bool {
	nameOf := func(d *assemble.Dataset) string { return partName.ReplaceAllString(d.Name, "") }
	return filepath.Dir(a.Path) == filepath.Dir(b.Path) && nameOf(a) == nameOf(b) && a.Rank.Tiled == b.Rank.Tiled
}

// prefer keeps the meshes that pass a test, unless none does.
func (c *meshChoice) prefer(passes func(m meshFiles) bool) {
	if slices.ContainsFunc(*c, passes) {
		*c = slices.DeleteFunc(*c, func(m meshFiles) bool { return !passes(m) })
	}
}

// chooseMesh returns the datasets of the mesh for a series, or nil if there is no mesh of NEMO's.
// With a nil sample, it returns the mesh for the run as a whole.
func chooseMesh(in *assemble.Input, sample *assemble.SeriesSample) ([]*assemble.Dataset, error) {
	choice := meshesAmong(in.NamedMesh)
	if in.NamedMesh == nil {
		choice = meshesAmong(in.Around())
	}
	if len(choice) == 0 {
		return nil, nil
	}
	if sample == nil {
		choice.prefer(func(m meshFiles) bool { return slices.Contains(in.Sets, m.first()) })
		choice.prefer(func(m meshFiles) bool { return m.first().Nest == "" })
	} else {
		choice.prefer(func(m meshFiles) bool { return m.first() == sample.Set })
		choice.prefer(func(m meshFiles) bool { return m.first().Nest == sample.Set.Nest })
		choice.prefer(func(m meshFiles) bool { return filepath.Dir(m.first().Path) == filepath.Dir(sample.Set.Path) })
	}
	// A lone mask.nc is more likely a set of basins than a third of a mesh.
	choice.prefer(func(m meshFiles) bool { return m.kind != meshInParts || len(m.sets) > 1 })
	best := slices.MinFunc(choice, func(a, b meshFiles) int { return cmp.Compare(a.kind, b.kind) }).kind
	choice.prefer(func(m meshFiles) bool { return m.kind == best })
	choice.prefer(func(m meshFiles) bool {
		width := assemble.LookUp(m.sets, cf.WidthX)
		return sample != nil && width != nil && width.Grid.Surface() == sample.Variable().Grid.Surface()
	})
	choice.prefer(func(m meshFiles) bool { return m.first().Name == "mesh_mask" || m.first().Name == "domain_cfg" })

	if slices.ContainsFunc(choice, func(m meshFiles) bool { return m.first().Name != choice[0].first().Name }) {
		return nil, fmt.Errorf("%s and %s could each be the mesh; choose with --mesh",
			choice[0].first().Label(), choice[1].first().Label())
	}
	// Meshes of one name are one mesh that was rebuilt beside its tiles, or copied into the directory of each job.
	choice.prefer(func(m meshFiles) bool { return !m.first().Rank.Tiled })
	if sample != nil {
		slices.SortStableFunc(choice, func(a, b meshFiles) int {
			return foldersInCommon(b.first(), sample.Set) - foldersInCommon(a.first(), sample.Set)
		})
	}
	return choice[0].sets, nil
}

// foldersInCommon counts the folders that the paths of two datasets start with.
func foldersInCommon(a, b *assemble.Dataset) (count int) {
	ours, theirs := strings.Split(filepath.Dir(a.Path), "/"), strings.Split(filepath.Dir(b.Path), "/")
	for count < min(len(ours), len(theirs)) && ours[count] == theirs[count] {
		count++
	}
	return count
}
