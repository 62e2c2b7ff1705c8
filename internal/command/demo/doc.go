// Package demo is a small ocean that conserves heat, salt and volume, embeds
// the budget in its time loop, and writes its run as NEMO would. It is an
// example, a test bed and the source of benchmark data, not an ocean model.
//
// One constant matrix M moves a share of every cell's water to its neighbours,
// by upwind advection and by diffusion. With h the thickness, a step is
//
//	h' = M h + water     h' T' = M (h T) + heat     h' S' = M (h S) + salt
//
// where the fluxes enter the top cell. M conserves the sum over the cells of area
// times content. The flow has no divergence, so M also leaves the thickness at
// rest unchanged. The surface moves as fresh water enters and is carried by the flow.
//
// An [Ocean] is the set-up, an [Engine] steps it, and [Run] writes the files.
package demo
