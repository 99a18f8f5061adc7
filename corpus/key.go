package corpus

import "cmp"

// Key returns the key in Clip.Columns of a name as a user might type it, or else the name.
func (c *Corpus) Key(name string) string { return cmp.Or(c.column(name), name) }
