package stats

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
)

// reference is what scripts/reference/stats.py writes.
type reference struct {
	Tests []struct {
		Name    string
		Samples [][]float64
		Test
	}
	Flips []struct {
		Differences []float64
		P           float64
	}
	Classification struct {
		Truth, Predicted []int
		Confusion        [][]int
		UAR              float64
	}
	Detection struct {
		Positive                            []bool
		Scores, Accuracy, Confidence        []float64
		Curve                               Curve
		AUC, AveragePrecision, BestBalanced float64
	}
	Regression struct {
		Truth, Predicted []float64
		Want             Regression
	}
}

func scipy(t *testing.T) (r reference) {
	data, err := os.ReadFile("testdata/scipy.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &r))
	return r
}

func TestTestsMatchScipy(t *testing.T) {
	tests := map[string]func([][]float64) Test{
		"welch":   func(s [][]float64) Test { return Welch(s[0], s[1]) },
		"ks":      func(s [][]float64) Test { return KolmogorovSmirnov(s[0], s[1]) },
		"pearson": func(s [][]float64) Test { return Pearson(s[0], s[1]) },
		"anova":   ANOVA,
		"z": func(s [][]float64) Test {
			n, m := floats.Sum(s[0]), floats.Sum(s[1])
			return ZTest(s[0][0]/n, int(n), s[1][0]/m, int(m))
		},
	}
	cases := scipy(t).Tests
	require.NotEmpty(t, cases)
	for i, want := range cases {
		got := tests[want.Name](want.Samples)
		assert.InEpsilon(t, want.Statistic, got.Statistic, 1e-9, "case %d, %s", i, want.Name)
		assert.InEpsilon(t, want.P, got.P, 1e-8, "case %d, %s", i, want.Name)
	}
}

func TestSwapTestMatchesScipy(t *testing.T) {
	cases := scipy(t).Flips
	require.NotEmpty(t, cases)
	for _, want := range cases {
		tolerance := 1e-12
		if len(want.Differences) > exactSpeakers {
			tolerance = 6 * math.Sqrt(want.P/randomSwaps)
		}
		assert.InDelta(t, want.P, signFlip(want.Differences), tolerance, "%d speakers", len(want.Differences))
	}
}

func TestUARMatchesScikitLearn(t *testing.T) {
	want := scipy(t).Classification
	classes := len(want.Confusion)
	assert.Equal(t, want.Confusion, Confusion(want.Truth, want.Predicted, classes))
	assert.InDelta(t, want.UAR, UAR(want.Truth, want.Predicted, classes), 1e-12)
}

func TestRegressMatchesScikitLearn(t *testing.T) {
	figures := func(r Regression) []float64 {
		return []float64{r.Concordance, r.Correlation, r.R2, r.Determination, r.MeanError, r.RelativeError}
	}
	c := scipy(t).Regression
	assert.InEpsilonSlice(t, figures(c.Want), figures(Regress(c.Truth, c.Predicted)), 1e-8)
}

func TestCurvesMatchScikitLearn(t *testing.T) {
	want := scipy(t).Detection
	curve := NewCurve(want.Positive, want.Scores)
	require.Len(t, curve, len(want.Curve))
	figures := func(c Cut) []float64 { return []float64{c.Threshold, c.Sensitivity, c.Specificity, c.Precision} }
	for i, cut := range curve {
		assert.InDeltaSlice(t, figures(want.Curve[i]), figures(cut), 1e-12)
	}
	auc, _ := AUC(want.Positive, want.Scores, make([]string, len(want.Scores)), false)
	assert.InDelta(t, want.AUC, auc, 1e-12)
	assert.InDelta(t, want.AveragePrecision, curve.AveragePrecision(), 1e-12)

	threshold := Threshold(want.Positive, want.Scores, 0)
	cut := curve[slices.IndexFunc(curve, func(c Cut) bool { return c.Threshold < threshold })-1]
	assert.InDelta(t, want.BestBalanced, (cut.Sensitivity+cut.Specificity)/2, 1e-12)
}

func TestReliabilityMatchesScikitLearn(t *testing.T) {
	want := scipy(t).Detection
	got := Reliability(want.Positive, want.Scores)
	require.Len(t, got.Bins, len(want.Accuracy))
	var gaps float64
	for i, bin := range got.Bins {
		assert.InDeltaSlice(t, []float64{want.Accuracy[i], want.Confidence[i]}, []float64{bin.Accuracy, bin.Confidence}, 1e-12)
		gaps += float64(bin.Clips) * math.Abs(want.Accuracy[i]-want.Confidence[i])
	}
	assert.InDelta(t, gaps/float64(len(want.Scores)), got.Error, 1e-12)
}
