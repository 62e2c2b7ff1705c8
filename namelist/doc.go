// Package namelist reads a run's configuration: NEMO's Fortran namelists, and
// hsbdiag's own YAML settings file.
//
// Namelists are read as gfortran reads them. Names ignore case, and text between
// groups is skipped. If a group is repeated, the first one counts. If a key is
// repeated, the last one counts. A null value keeps the earlier value. A line end
// counts as a blank, as in the standard, even where a comma follows it.
//
// A file may hold mistakes in keys that its reader has no use for. A syntax error is
// therefore reported only when a key that it may hide is asked for. That is the key that
// it follows, or one that is named in the text from there to the next line that starts
// with a key. In a fraction such as 1/3 the slash ends the group for Fortran, so the
// keys after it are in doubt too. A group that lacks only its closing slash is read.
//
// Some compilers write text without quotes. Such a word is read as text if its key is
// in capitals, as they write it.
//
// A namelist does not declare its variables, so a key is known by its spelling:
//
//	rn_dt            a scalar, or the first element of a list
//	nn_stocklist(3)  an element, whether set alone, by a slice or in a list from 1
//	sn_tem%clname    a key of its own, which sn_tem = 'file', ... does not set
package namelist
