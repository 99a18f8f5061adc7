package corpus

// MadeFrom is the column that names the recording of which a clip is a version, as in a simulation.
const MadeFrom = "made_from"

// alikeByDesign reports whether two versions may sound alike without being copies. Those of one recording may
// have different labels, but must stay on one side of every fold. Those of two may share what was added to them.
func alikeByDesign(a, b Clip) bool {
	first, second := a.Columns[MadeFrom], b.Columns[MadeFrom]
	if first == "" || second == "" {
		return false
	}
	// Where files stand in for speakers, Survey.Sources keeps the versions together.
	together := a.Partition == b.Partition && (a.Speaker == b.Speaker || a.Speaker == a.File)
	return first != second || together
}
