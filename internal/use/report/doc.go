// Package report turns a run into report.html, with its figures and tables as files for a paper.
//
// A page is sections of panels, each a chart, a table or both. Package figure draws the charts.
package report
