// Package ocean holds a model's run as data. It does not know which model made
// the run, or how its files were found.
//
// A [Run] has a list of [Quantities], and a [Series] for each set of restarts or
// stream of output. A series has a [Mesh], a [State] for each stored time, and a
// [Term] for each flux that adds to a quantity. States and terms only say where
// their values lie. A [SlabReader] reads them, a few levels at a time.
//
// Whatever is particular to a model comes as a value: the facts of a mesh, the
// words of its [Advice], and each known [Fault].
//
// An amount is a tracer times a volume, as in degC m3. A gain is positive.
package ocean
