// Package record is a run as its folder stores it: results.json, and the names of the files beside it.
package record
