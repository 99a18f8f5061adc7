// Package score measures predictions against labels.
//
// [Of] scores a run's rows, [OfDecisions] its decisions, and [OfFile] a file or a timeline made anywhere.
// [Compare] tests whether runs differ. Every interval and test treats a speaker's clips as one observation.
package score
