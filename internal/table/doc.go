// Package table reads tables of clips as people and spreadsheets save them, and writes plain CSV.
//
// Every such table has a column that names audio files. The header is the first row that has one,
// which also settles the separator and passes over any title.
package table
