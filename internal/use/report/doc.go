// Package report says in words, tables and figures what the judging packages found.
//
// Each kind of result is laid out once, as a [layout.Document]. [Write] draws a run's as report.html, with its
// figures and tables as files for a paper, and the Print functions draw any for a terminal.
package report
