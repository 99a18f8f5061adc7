// Package prediction holds what a system said about clips, and the files that store it: predictions.csv,
// JSON lines, the challenges' submissions and decisions.csv.
//
// A [Table] is a list of [Row]. A [Rule] turns the rows of a unit, such as a patient, into one decision.
package prediction
