package integrate

import (
	"path/filepath"
	"time"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/cache"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// This file describes, for the cache, the things that a total can depend on.
//
// Where it can, it copies a struct, clears the fields that it describes in another way or that change no total,
// and adds the rest whole. A field that the struct gains later is then part of the key without an edit here.

// A keyMaker remembers the keys that take long to make.
type keyMaker struct {
	program   cache.Key
	files     map[*store.File]cache.Key
	variables map[*field.Variable]cache.Key
	meshes    map[*ocean.Mesh]cache.Key
	// settled is the time from which the keys of the files stand for what is read from them.
	settled time.Time
}

func newKeyMaker() *keyMaker {
	return &keyMaker{
		program: cache.ProgramKey(), files: map[*store.File]cache.Key{},
		variables: map[*field.Variable]cache.Key{}, meshes: map[*ocean.Mesh]cache.Key{},
	}
}

// ofFile is unknown for an array in memory, and for one whose values may lie in some other file.
func (k *keyMaker) ofFile(a *store.Array) cache.Key {
	if share := a.Layout().Share; share != nil {
		return cache.NewDigest("shared").Add(share.Token).Key()
	}
	file := a.File()
	if file == nil || a.Layout().Elsewhere {
		return cache.Key{}
	}
	if key, isMade := k.files[file]; isMade {
		return key
	}
	path, _ := filepath.EvalSymlinks(file.Path()) // With no path, the key is unknown.
	key, settled := cache.FileKey(path)
	if file.CheckSame() != nil { // The header that was read is not this file's.
		key = cache.Key{}
	}
	if settled.After(k.settled) {
		k.settled = settled
	}
	k.files[file] = key
	return key
}

func (k *keyMaker) ofVariable(v *field.Variable) cache.Key {
	if key, isMade := k.variables[v]; isMade {
		return key
	}
	// The labels and the coordinates have had their effect on the tiles, and on the factor and the shift of a field.
	rest := *v
	rest.Path, rest.Labels, rest.Time, rest.Coordinates, rest.Tiles = "", field.Labels{}, nil, nil, nil
	d := cache.NewDigest("variable").Add(rest)
	for _, tile := range v.Tiles {
		array := tile.Array
		tile.Array = nil
		d.AddKeys(k.ofFile(array)).Add(array.Name, array.Type, array.Shape, tile)
	}
	k.variables[v] = d.Key()
	return k.variables[v]
}

// addFields adds some fields, which may be absent.
func (k *keyMaker) addFields(d *cache.Digest, fields ...field.Field) {
	d.Add(len(fields))
	for _, f := range fields {
		if f.Present() {
			d.AddKeys(k.ofVariable(f.Var))
		}
		f.Var = nil
		d.Add(f)
	}
}

func (k *keyMaker) ofState(state *ocean.State) cache.Key {
	d, rest := cache.NewDigest("state"), *state
	k.addFields(d, rest.Tracers...)
	k.addFields(d, rest.SurfaceTracers...)
	for _, holding := range rest.Holdings {
		k.addFields(d.Add(holding.Quantity), holding.Field)
	}
	rest.Tracers, rest.SurfaceTracers, rest.Holdings = nil, nil, nil
	for _, f := range []*field.Field{&rest.Thickness.Cells, &rest.Thickness.Bottom, &rest.SSH, &rest.Mask, &rest.Area} {
		k.addFields(d, *f)
		*f = field.Field{}
	}
	// These are no part of the totals.
	rest.Water, rest.Heights, rest.IsWithinRecord = nil, field.Field{}, false
	// Of a budget, only whether there is one changes the totals.
	rest.Period, rest.Step, rest.Budget, rest.Thickness.ProfileSource = field.Period{}, 0, nil, ""
	return d.Add(rest, state.Budget != nil).Key()
}

// ofMesh is made of the values in memory. The thicknesses, which stay in the files, are part of each state.
func (k *keyMaker) ofMesh(m *ocean.Mesh) cache.Key {
	if key, isMade := k.meshes[m]; isMade {
		return key
	}
	d := cache.NewDigest("mesh").Add(m.Grid, m.Topology)
	cache.AddArray(d, m.Area.Data)
	cache.AddArray(d, m.RestDepth.Data)
	addMasks(d, m.Mask, m.Surface, m.Interior)
	k.meshes[m] = d.Key()
	return k.meshes[m]
}

func addMasks(d *cache.Digest, masks ...*domain.Mask) {
	for _, mask := range masks {
		d.Add(mask.Grid())
		for k := 0; k < mask.Grid().Nz; k += domain.LevelsPerByte {
			cache.AddArray(d, mask.Packed(k))
		}
	}
}

// ofBasin takes a basin that has the areas of its mesh, as all do but those of a state's own coast.
func (k *keyMaker) ofBasin(b *Basin) cache.Key {
	d := cache.NewDigest("basin").AddKeys(k.ofMesh(b.mesh))
	if b.mask != b.mesh.Mask || b.surface != b.mesh.Surface {
		addMasks(d, b.mask, b.surface)
	}
	return d.Key()
}

// cacheKey leaves out the names of the regions. The division may be nil.
func (d *Division) cacheKey() cache.Key {
	if d == nil {
		return cache.NewDigest("no division").Key()
	}
	if d.key.Known() {
		return d.key
	}
	digest := cache.NewDigest("division").Add(len(d.Regions), d.regionsOf)
	cache.AddArray(digest, d.classOf)
	for _, layering := range d.Layerings {
		rest := *layering
		rest.edges = nil
		digest.Add(rest, len(layering.edges))
		for _, c := range layering.edges {
			if c == nil { // The layer's name says whether this is the surface or the floor.
				continue
			}
			cache.AddArray(digest, c.level)
			cache.AddArray(digest, c.share)
		}
	}
	d.key = digest.Key()
	return d.key
}

func keyOfQuantities(quantities ocean.Quantities) cache.Key {
	d := cache.NewDigest("quantities")
	for _, q := range quantities {
		d.Add(q.Name, q.Family, q.IsHeld, quantities.NeedBudgetOf(q))
		if q.Tracer != nil {
			d.Add(*q.Tracer)
		}
	}
	return d.Key()
}

// address returns the place of a value that is made by some kind of work, mainly from one field. The
// values of one kind of work on one file of the run are a group. The sources are all that the value is made from.
func (k *keyMaker) address(work cache.Key, main field.Field, sources cache.Key) cache.Address {
	if !main.Present() || !sources.Known() {
		return cache.Address{}
	}
	array, group := main.Var.Tiles[0].Array, cache.NewDigest("group").AddKeys(work)
	if share := array.Layout().Share; share != nil { // Each record has a file, so that no two processes write one.
		group.Add(share.Token, main.Name(), main.Record)
	} else {
		group.Add(array.File().Path())
	}
	return cache.Address{
		Group: group.Key(),
		Slot:  cache.NewDigest("slot").Add(main.Name(), main.Record).Key(),
		Key:   cache.NewDigest("value").AddKeys(k.program, work, sources).Key(),
	}
}
