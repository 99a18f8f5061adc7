// Package corpus lists the clips of a study, from a manifest, a folder pattern or an iHEARu-EAT
// release, and checks them for the faults that would spoil an evaluation.
package corpus
