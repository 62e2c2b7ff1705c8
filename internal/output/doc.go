// Package output holds what the results of all commands share: the mark of a file that
// hsbdiag wrote, the rules for the files that a result may replace, and the frame of their JSON.
package output
