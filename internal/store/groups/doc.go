// Package groups makes a file with groups look like a plain file.
//
// One group is the main one, which holds the fields that matter most to the caller. It inherits the dimensions, the
// variables and the attributes of the groups above it, and names in attributes are found by the rules of section 2.7
// of the CF conventions. Another group adds its fields only if they fit the main group's grid and repeat none of its
// fields. Groups that hold the same field are alternatives, such as the members of an ensemble. They are never mixed,
// and the caller must say which one it wants.
package groups
