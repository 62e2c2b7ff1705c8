package reading_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// An editedRun is a copy of a known run, and what has been done to it.
type editedRun struct {
	*knownRun
	random *rand.Rand
	mesh   *file
	files  map[string]*file // of output, by name

	done []string // the edits, in words
	// causes are patterns for the refusals that those edits may lead to.
	causes []string
	// errors holds the most that each rounded variable has moved, by its first name.
	errors       map[string]float64
	meshError    float64 // the relative error of a cell's area
	timesInDoubt bool    // whether an edit may have lost the exact times
	lossy        bool    // whether an edit may have lost what a verdict needs
}

// These are kept in the files while they are edited, and are never written.
const (
	recordNumbers = "number of the record" // a variable along time
	firstName     = "first name"           // an attribute of each field
)

func newEditedRun(run *knownRun, random *rand.Rand) *editedRun {
	stream := run.stream.Copy()
	for _, v := range fieldsIn(stream) {
		v.Set(firstName, v.Name)
	}
	numbers := stream.Add(recordNumbers, stream.Var(run.temperature).Dims[:1], 0)
	for n := range numbers.Values {
		numbers.Values[n] = float64(n)
	}
	return &editedRun{
		knownRun: run, random: random, mesh: run.mesh.Copy(), files: map[string]*file{run.streamName: stream},
		errors: map[string]float64{},
	}
}

// fieldsIn returns the states and the fluxes that change in time.
func fieldsIn(f *file) []*testfiles.Var {
	return slices.DeleteFunc(slices.Clone(f.Vars), func(v *testfiles.Var) bool { return len(v.Dims) < 3 })
}

// timesIn returns the time coordinates and their bounds.
func timesIn(f *file) []*testfiles.Var {
	return slices.DeleteFunc(slices.Clone(f.Vars), func(v *testfiles.Var) bool {
		return len(v.Dims) > 2 || v.Name == recordNumbers || !slices.Contains(v.Dims, timeOf(f))
	})
}

func timeOf(f *file) store.Dim { return f.Var(recordNumbers).Dims[0] }

func choose[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (e *editedRun) note(format string, args ...any) {
	e.done = append(e.done, fmt.Sprintf(format, args...))
}

func (e *editedRun) names() []string { return slices.Sorted(maps.Keys(e.files)) }

// someFiles returns the names of all the files, or else of one.
func (e *editedRun) someFiles() []string {
	if e.random.IntN(2) == 0 {
		return []string{choose(e.random, e.names()...)}
	}
	return e.names()
}

// records returns the numbers of the records that are left, in order.
func (e *editedRun) records() (numbers []int) {
	for _, f := range e.files {
		for _, n := range f.Var(recordNumbers).Values {
			numbers = append(numbers, int(n))
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// everydayEdits are what users do to their files. Some are listed twice, as they have many forms.
var everydayEdits = []func(*editedRun){
	(*editedRun).round, (*editedRun).round, (*editedRun).toFloat32, (*editedRun).pack, (*editedRun).meshToFloat32,
	(*editedRun).reorderRecords, (*editedRun).reorderDimensions, (*editedRun).flip,
	(*editedRun).subset, (*editedRun).splitByTime, (*editedRun).splitByVariable,
	(*editedRun).renameFiles, (*editedRun).renameDimensions, (*editedRun).renameVariables,
	(*editedRun).changeTimeUnits, (*editedRun).roundTimes, (*editedRun).rewriteLabels,
}

func isValue(x float64) bool { return math.Abs(x) < 1e15 }

func rangeOf(v *testfiles.Var) (least, most float64) {
	least, most = math.Inf(1), math.Inf(-1)
	for _, x := range v.Values {
		if isValue(x) {
			least, most = min(least, x), max(most, x)
		}
	}
	return least, most
}

// A loss changes a field, and returns what a stored value will be read as.
type loss func(v *testfiles.Var) (readAs func(x float64) float64)

// lose changes some fields in some files. Only a change of type may follow another loss, since
// a second and finer rounding or packing would hide every sign of the first.
func (e *editedRun) lose(how string, mayFollow bool, change loss) {
	share, moved := choose(e.random, 0.3, 1), map[string]float64{}
	files := e.someFiles()
	for _, name := range files {
		for _, v := range fieldsIn(e.files[name]) {
			first := v.Attrs.Text(firstName)
			_, isRounded := e.errors[first]
			isPacked := v.Type != store.Float32 && v.Type != store.Float64
			least, most := rangeOf(v)
			if isRounded && !mayFollow || isPacked || least >= most || e.random.Float64() > share {
				continue
			}
			before := slices.Clone(v.Values)
			readAs := change(v)
			for n, x := range before {
				if isValue(x) {
					moved[first] = max(moved[first], math.Abs(readAs(v.Values[n])-x))
				}
			}
		}
	}
	for name, distance := range moved {
		e.errors[name] += distance
	}
	e.lossy = true
	e.note("%s %v in %v", how, slices.Sorted(maps.Keys(moved)), files)
}

func asStored(x float64) float64 { return x }

// mapValues leaves fill values as they are, and rounds the rest to the variable's type.
func mapValues(v *testfiles.Var, f func(float64) float64) {
	v.Map(func(x float64) float64 {
		if !isValue(x) || x == 0 {
			return x
		}
		return f(x)
	}).Retype(v.Type)
}

// round keeps some decimal places, digits or bits. As NumPy does, it leaves no attribute that says so.
func (e *editedRun) round() {
	how, digits := choose(e.random, "places", "digits", "bits", "shaved bits"), 4+e.random.IntN(7)
	words := fmt.Sprintf("round to %d digits' worth of %s", digits, how)
	e.lose(words, false, func(v *testfiles.Var) func(float64) float64 {
		least, most := rangeOf(v)
		mapValues(v, func(x float64) float64 {
			magnitude := math.Abs(x)
			if how == "places" {
				magnitude = max(most, -least)
			}
			scale := math.Pow10(digits - 1 - int(math.Floor(math.Log10(magnitude))))
			if strings.HasSuffix(how, "bits") {
				// That is never float32's 24 bits. Nothing could show that those were shaved, and not rounded.
				scale = math.Ldexp(1, 3*digits-math.Ilogb(x))
			}
			if how == "shaved bits" {
				return math.Trunc(x*scale) / scale
			}
			return math.Round(x*scale) / scale
		})
		return asStored
	})
}

func (e *editedRun) toFloat32() {
	kind := choose(e.random, store.Float32, store.Float64)
	e.lose(fmt.Sprintf("round to float32, kept as %v", kind), true, func(v *testfiles.Var) func(float64) float64 {
		v.Retype(store.Float32).Retype(kind)
		for _, name := range []string{"_FillValue", "missing_value"} {
			if fill, declared := v.Attrs.Number(name); declared {
				v.Attrs[name] = store.Numbers(kind, float64(float32(fill)))
			}
		}
		return asStored
	})
}

func (e *editedRun) pack() {
	kind, largest := store.Int16, 32766.0
	if e.random.IntN(3) == 0 {
		kind, largest = store.Int32, 2147483000
	}
	e.lose(fmt.Sprintf("pack as %v", kind), false, func(v *testfiles.Var) func(float64) float64 {
		least, most := rangeOf(v)
		offset, scale := (least+most)/2, (most-least)/(2*largest)
		v.Map(func(x float64) float64 {
			if !isValue(x) {
				return -largest - 1
			}
			return (x - offset) / scale
		}).Retype(kind)
		v.Set("scale_factor", scale).Set("add_offset", offset).Set("_FillValue", -largest-1)
		delete(v.Attrs, "missing_value")
		return func(x float64) float64 { return x*scale + offset }
	})
}

func (e *editedRun) meshToFloat32() {
	for _, v := range e.mesh.Vars {
		if v.Type == store.Float64 {
			v.Retype(store.Float32)
		}
	}
	e.meshError, e.lossy = 0x1p-23, true
	e.note("round the mesh to float32")
}

func (e *editedRun) reorderRecords() {
	for _, name := range e.someFiles() {
		time := timeOf(e.files[name])
		e.files[name] = e.files[name].Take(time.Name, e.random.Perm(time.Len)...)
		e.note("shuffle the records of %s", name)
	}
	e.causes = append(e.causes, "the time is 0, after")
}

// dimensionsOf returns the names of the dimensions of a file's fields.
func dimensionsOf(f *file) (names []string) {
	for _, v := range fieldsIn(f) {
		for _, dim := range v.Dims {
			names = append(names, dim.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (e *editedRun) reorderDimensions() {
	for _, name := range e.someFiles() {
		order := dimensionsOf(e.files[name])
		e.random.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
		e.files[name].Transpose(order...)
		e.note("put the dimensions of %s in the order %v", name, order)
	}
}

// flip reverses the levels or the rows of the output, with their coordinates. The mesh stays as it is.
func (e *editedRun) flip() {
	axis := choose(e.random, 1, 1, 2)
	length := e.stream.Var(e.temperature).Dims[axis].Len // No two axes in space have one length.
	backward := upTo(length)
	slices.Reverse(backward)
	for _, name := range e.someFiles() {
		flipped := map[string]bool{}
		for _, v := range e.files[name].Vars {
			for _, dim := range v.Dims {
				if dim.Len == length && dim != timeOf(e.files[name]) && !flipped[dim.Name] {
					e.files[name], flipped[dim.Name] = e.files[name].Take(dim.Name, backward...), true
				}
			}
		}
		e.note("flip %v in %s", slices.Sorted(maps.Keys(flipped)), name)
	}
	if axis == 2 {
		e.causes = append(e.causes, "latitude|rows|mesh")
	}
}

// keep returns a copy of a file with some of the run's records, or nil if it has none of them.
func keep(f *file, numbers []int) *file {
	var indices []int
	for n, number := range f.Var(recordNumbers).Values {
		if slices.Contains(numbers, int(number)) {
			indices = append(indices, n)
		}
	}
	if indices == nil {
		return nil
	}
	return f.Take(timeOf(f).Name, indices...)
}

func (e *editedRun) subset() {
	numbers := e.records()
	if len(numbers) < 3 {
		return
	}
	at := choose(e.random, 0, len(numbers)-1, e.random.IntN(len(numbers)))
	e.lossy = e.lossy || at > 0 && at < len(numbers)-1
	numbers = slices.Delete(numbers, at, at+1)
	for _, name := range e.names() {
		e.files[name] = keep(e.files[name], numbers)
	}
	maps.DeleteFunc(e.files, func(_ string, f *file) bool { return f == nil })
	e.note("keep the records %v", numbers)
}

func (e *editedRun) splitByTime() {
	numbers := e.records()
	at := 1 + e.random.IntN(len(numbers)-1)
	for _, name := range e.names() {
		whole := e.files[name]
		delete(e.files, name)
		for n, part := range [][]int{numbers[:at], numbers[at:]} {
			if piece := keep(whole, part); piece != nil {
				e.files[fmt.Sprintf("%s_%d.nc", strings.TrimSuffix(name, ".nc"), 2001+n)] = piece
			}
		}
	}
	e.note("split before record %d", numbers[at])
}

func (e *editedRun) splitByVariable() {
	moved := choose(e.random, fieldsIn(e.stream)...).Name
	if e.random.IntN(2) == 0 {
		moved = choose(e.random, e.temperature, e.salinity, e.thickness, "qt")
	}
	for _, name := range e.names() {
		fields := fieldsIn(e.files[name])
		at := slices.IndexFunc(fields, func(v *testfiles.Var) bool { return v.Attrs.Text(firstName) == moved })
		if at >= 0 && len(fields) > 1 {
			v := fields[at]
			e.files[strings.TrimSuffix(name, ".nc")+"_"+v.Name+".nc"] = e.files[name].Copy().Keep(v.Name)
			e.files[name].Drop(v.Name)
		}
	}
	e.note("give %s its own files", moved)
}

func (e *editedRun) renameFiles() {
	names, stem := e.names(), choose(e.random, "part", "out", "ocean_data.")
	renamed := map[string]*file{}
	for n, at := range e.random.Perm(len(names)) {
		renamed[fmt.Sprintf("%s%c.nc", stem, 'a'+n%26)+strings.Repeat("4", n/26)] = e.files[names[at]]
	}
	e.files = renamed
	e.note("call the files %v", e.names())
}

// rename changes a name wherever it stands, as xarray does.
func rename(f *file, old, name string) {
	f.Rename(old, name)
	for _, v := range f.Vars {
		for _, attr := range []string{"coordinates", "bounds"} {
			words := strings.Fields(v.Attrs.Text(attr))
			if at := slices.Index(words, old); at >= 0 {
				words[at] = name
				v.Set(attr, strings.Join(words, " "))
			}
		}
	}
}

func (e *editedRun) renameDimensions() {
	for _, name := range e.someFiles() {
		f := e.files[name]
		old, newName := choose(e.random, dimensionsOf(f)...), fmt.Sprintf("dim%d", len(e.done))
		if old == timeOf(f).Name {
			newName = choose(e.random, "time", "t", "Time")
		}
		rename(f, old, newName)
		e.note("call %s of %s %s", old, name, newName)
	}
}

var otherNames = map[string]string{
	"toce": "thetao", "soce": "so", "thetao": "votemper", "so": "vosaline", "e3t": "thkcello", "ssh": "sossheig",
	"qt": "sohefldo", "empmr": "sowaflup", "saltflx": "sfx",
}

func (e *editedRun) renameVariables() {
	old := choose(e.random, slices.Sorted(maps.Keys(otherNames))...)
	for _, f := range e.files {
		if f.Has(old) && !f.Has(otherNames[old]) {
			rename(f, old, otherNames[old])
		}
	}
	e.note("call %s %s", old, otherNames[old])
}

var secondsInUnit = map[string]float64{"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400}

func (e *editedRun) changeTimeUnits() {
	unit, year := choose(e.random, slices.Sorted(maps.Keys(secondsInUnit))...), choose(e.random, 1, 1850, 1900, e.year)
	files := e.someFiles()
	for _, name := range files {
		f := e.files[name]
		axis := f.Var(timeOf(f).Name)
		var oldUnit string
		var oldYear int
		_, _ = fmt.Sscanf(axis.Attrs.Text("units"), "%s since %d-", &oldUnit, &oldYear) // All start on 1 January.
		daysInYear := 365
		if strings.HasPrefix(axis.Attrs.Text("calendar"), "360") {
			daysInYear = 360
		}
		shift := float64((oldYear - year) * daysInYear * 86400)
		for _, v := range timesIn(f) {
			v.Retype(store.Float64).Map(func(x float64) float64 {
				return (x*secondsInUnit[oldUnit] + shift) / secondsInUnit[unit]
			})
			if v.Attrs.Text("units") != "" {
				v.Set("units", fmt.Sprintf("%s since %04d-01-01", unit, year))
			}
		}
	}
	e.note("count %s since %d in %v", unit, year, files)
}

func (e *editedRun) roundTimes() {
	if e.timesInDoubt {
		return
	}
	kind, files := choose(e.random, store.Float32, store.Float64), e.someFiles()
	for _, name := range files {
		for _, v := range timesIn(e.files[name]) {
			v.Retype(store.Float32).Retype(kind)
		}
	}
	e.timesInDoubt, e.lossy = true, true
	e.causes = append(e.causes, "rounded to steps")
	e.note("round the times of %v to float32, kept as %v", files, kind)
}

// rewriteLabels does to the labels of time what ncrcat, CDO or xarray does.
func (e *editedRun) rewriteLabels() {
	tool, files := choose(e.random, "ncrcat", "cdo", "xarray"), e.someFiles()
	for _, name := range files {
		f := e.files[name]
		for _, v := range fieldsIn(f) {
			if methods, mark := v.Attrs.Text("cell_methods"), timeOf(f).Name+": mean"; tool == "ncrcat" &&
				!strings.Contains(methods, mark) {
				v.Set("cell_methods", methods+" "+mark)
			} else if tool == "xarray" && f.Has("time_instant") {
				v.Set("coordinates", choose(e.random, "time_instant time_centered ", "time_centered time_instant ")+
					v.Attrs.Text("coordinates"))
			}
		}
		if tool == "ncrcat" {
			f.Set("history", "ncrcat a.nc b.nc "+name)
		} else if tool == "cdo" && f.Has("time_instant") {
			f.Drop("time_instant", "time_instant_bounds", "time_centered", "time_centered_bounds")
		}
	}
	e.note("relabel %v as %s does", files, tool)
}
