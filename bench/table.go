package main

import (
	"fmt"
	"log"
	"math"
	"slices"
	"strconv"
	"strings"
)

// table is the results, as Markdown.
type table struct{ rows []string }

// goal is a bound on a figure.
type goal struct {
	text string
	met  bool
}

func atLeast(value, bound float64, of string) goal {
	return goal{fmt.Sprintf("%s%s (≥ %s)", figure(value), of, figure(bound)), value >= bound}
}

func atMost(value, bound float64, of string) goal {
	return goal{fmt.Sprintf("%s%s (≤ %s)", figure(value), of, figure(bound)), value <= bound}
}

// add leaves out a goal against a peer that was not measured.
func (t *table) add(work string, kind storeKind, measured string, goals ...goal) {
	var verdicts []string
	for _, g := range goals {
		if !g.met {
			g.text = "**missed:** " + g.text
		}
		if !strings.Contains(g.text, "NaN") {
			verdicts = append(verdicts, g.text)
		}
	}
	row := fmt.Sprintf("| %s | %s | %s | %s |", work, kind, measured, strings.Join(verdicts, "; "))
	log.Print(row)
	t.rows = append(t.rows, row)
}

func (t *table) String() string {
	return "\n| Work | Store | Measured | Against the goal |\n|---|---|---|---|\n" + strings.Join(t.rows, "\n") + "\n"
}

// figure writes three significant digits.
func figure(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	text := strconv.FormatFloat(rounded, 'f', -1, 64)
	for i := len(text) - 3; rounded >= 1000 && !math.IsInf(rounded, 0) && i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

func quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return slices.Sorted(slices.Values(values))[int(math.Ceil(q*float64(len(values))))-1]
}

func median(values []float64) float64 { return quantile(values, 0.5) }

func medianOf(runs int, measure func() float64) float64 {
	values := make([]float64, runs)
	for i := range values {
		values[i] = measure()
	}
	return median(values)
}
