package nested

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"soundbite/classify"
	"soundbite/internal/ground/spill"
)

// heldOut is some rows to predict from one training set, and what each setting made of them.
type heldOut struct {
	rows    []int
	answers []answers
	losses  [][]float64
}

// answers holds one setting's outcomes of some rows.
type answers struct {
	// targets holds each row's class or value, and highest the class of its highest score.
	targets, highest []float64
	// scores holds each row's in turn.
	scores  []float64
	classes int
}

// makeRoom gives the tests their answers, which are invalid after free. Only one setting's scores will be
// read, but which is not known until all are there. So if they are many, they wait in a file.
func makeRoom(tests []*heldOut, settings, classes int) (free func()) {
	perRow := 2 + classes
	room, free := spill.Make[float64](settings * rowsOf(tests) * perRow)
	for _, test := range tests {
		rows := len(test.rows)
		for range settings {
			test.answers = append(test.answers, answers{room[:rows], room[rows : 2*rows], room[2*rows : perRow*rows], classes})
			room = room[perRow*rows:]
		}
	}
	return free
}

func rowsOf(tests []*heldOut) (rows int) {
	for _, test := range tests {
		rows += len(test.rows)
	}
	return rows
}

// set stores the outcomes of the rows from first on.
func (a answers) set(first int, outcomes []classify.Outcome) {
	for i, outcome := range outcomes {
		a.targets[first+i] = outcome.Target
		if a.classes > 0 {
			a.highest[first+i] = float64(floats.MaxIdx(outcome.Scores))
			copy(a.scoresOf(first+i), outcome.Scores)
		}
	}
}

func (a answers) scoresOf(row int) []float64 { return a.scores[row*a.classes:][:a.classes] }

// outcomes returns copies, which outlive the room.
func (a answers) outcomes() []classify.Outcome {
	outcomes := make([]classify.Outcome, len(a.targets))
	for row, target := range a.targets {
		outcomes[row].Target = target
		if a.classes > 0 {
			outcomes[row].Scores = slices.Clone(a.scoresOf(row))
		}
	}
	return outcomes
}
