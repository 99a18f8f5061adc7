// Package results is what a run leaves behind: predictions.csv, results.json and their scores.
//
// It also holds what is worked out from those files and from features: [Compare] for runs, [ScoreFile]
// for predictions made elsewhere, [Scale] for classes and [DescribeFeatures]. A file named *_tables.go
// lays a result out as a [Table], which serves the terminal and the report alike.
package results
