// Package arff reads and writes Weka's attribute-relation file format, a row at a time.
package arff
