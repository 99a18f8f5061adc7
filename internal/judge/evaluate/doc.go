// Package evaluate divides a corpus by speaker, and selects among settings and systems inside each fold,
// so that no choice sees the speakers that it is scored on.
package evaluate
