// Package table reads tables of clips as people and spreadsheets save them, and writes plain CSV.
//
// Every such table has a column that names audio files, or people. The header is the row that names
// it, which also settles the separator and passes over any title.
package table
