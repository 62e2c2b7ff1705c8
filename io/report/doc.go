// Package report shows results to people, and to CI systems.
package report
