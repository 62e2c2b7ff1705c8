// Package integrate sums the states and the terms of a run. It judges nothing.
//
// A [Summer] turns each state into [Totals], for the whole ocean and for the regions and
// layers of a [Division]. It turns each term into an [Inflow], which has a rate for each record.
// The sums are exact, so their bits do not depend on ranks, threads, tiles or chunks.
//
// The kernel takes one weight and two tracers. So the tracers of a state go through it
// in pairs, while the thickness of a slab is read once and stays in the cache.
//
// If the settings name a cache, totals are saved there before they are judged, and only what the cache
// lacks is read. Anything new that changes a total must become part of its key, which keys.go makes.
package integrate
