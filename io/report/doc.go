// Package report shows the outcomes of an audit: as the text that each command
// prints, as JUnit for CI systems, or as one HTML page with figures.
//
// The text and the page are for people, and their wording and layout may change.
// Programs should read what package result writes.
package report
