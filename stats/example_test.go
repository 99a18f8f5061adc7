package stats_test

import (
	"fmt"

	"soundbite/stats"
)

// Always predicting the common class is right three times in four, and no better than chance.
func ExampleUAR() {
	truth, predicted := []int{0, 0, 0, 1}, []int{0, 0, 0, 0}
	fmt.Println(stats.UAR(truth, predicted, 2))
	// Output: 0.5
}
