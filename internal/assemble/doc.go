// Package assemble makes an [ocean.Run] of the files at some paths.
//
// [Open] goes through these steps:
//
//  1. It lists the files and reads their headers. The files that a model wrote for
//     each rank are joined into one [Dataset].
//  2. It asks each [Model] of the [Catalog] in turn whether the files are its own.
//  3. It learns the run's [Setup], from the settings and then from that model.
//  4. It sorts the datasets into streams that follow one another in time.
//  5. It makes a series of each stream: its states, its mesh and its terms.
//
// The package knows no model and no format. It finds variables through the model's
// table of names, and calls the model for whatever a table cannot say.
//
// Every decision is recorded as an [ocean.Choice]. Where the files leave a decision
// open, the error or warning names the setting that makes it.
package assemble
