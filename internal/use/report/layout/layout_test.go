package layout

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"soundbite/internal/plumbing/lists"
)

func TestNumbersShowTheirSignOnlyIfTheyHaveOne(t *testing.T) {
	cells := []Cell{
		Fixed(-0.0004, 3), Fixed(-0.0006, 3), Fixed(2, 1).Signed(), Fixed(0.01, 1).Signed(), Fixed(math.NaN(), 1), Range{},
	}
	assert.Equal(t, []string{"0.000", "-0.001", "+2.0", "0.0", "", ""}, lists.Map(cells, Cell.String))
}

func TestEveryFormatDrawsTheSameTable(t *testing.T) {
	table := NewTable("Class", "Unused", "Value", "Interval")
	table.Add(Text("-苹果"), nil, Fixed(-0.25, 2), Range{Fixed(-1, 0), Fixed(0, 1)})
	table.Add(Text("a\nb"), Text(""), Count(12))

	assert.Equal(t, []string{
		"Class (x)  Value   Interval",
		"-苹果      -0.25  -1 to 0.0",
		"a b           12",
	}, table.aligned("x"))
	g := table.grid("x")
	assert.Equal(t, "\ufeffClass (x),Value,Interval\n'-苹果,-0.25,'-1 to 0.0\na b,12,\n", string(g.spreadsheet()))
	assert.Contains(t, string(g.markdown()), "| :-- | --: | --: |\n| -苹果 | -0.25 | -1 to 0.0 |\n")
	assert.Contains(t, string(g.latex()), "{lrr}")
	assert.Contains(t, string(g.latex()), `-苹果 & $-$0.25 & $-$1 to 0.0 \\`)
}
