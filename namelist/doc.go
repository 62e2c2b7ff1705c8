// Package namelist reads a run's configuration: NEMO's Fortran namelists, and
// hsbdiag's own YAML settings file.
//
// Namelists are read as gfortran reads them. Names ignore case, and text between
// groups is skipped. If a group is repeated, the first one counts. If a key is
// repeated, the last one counts. A null value keeps the earlier value. A line end
// counts as a blank, as in the standard, even where a comma follows it.
//
// NEMO reads only the groups that it needs, so a file that works may hold
// mistakes in the others. A syntax error therefore affects only its own group, and
// is reported when a key of that group is asked for. A group that lacks only its
// closing slash is read.
//
// A namelist does not declare its variables, so a key is known by its spelling:
//
//	rn_dt            a scalar, or the first element of a list
//	nn_stocklist(3)  an element, whether set alone, by a slice or in a list from 1
//	sn_tem%clname    a key of its own, which sn_tem = 'file', ... does not set
package namelist
