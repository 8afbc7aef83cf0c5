package console

import (
	"fmt"
	"math"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// chart is stacked bars, drawn as SVG by the server so that each is a link. Lengths are percentages.
type chart struct {
	Title string
	// Top is what a full bar stands for, and Half a half.
	Top, Half string
	Bars      []bar
	Ticks     []tick
}

type bar struct {
	X, Y, Width, Height share
	Tone, Place, Label  string
}

type tick struct {
	X     share
	Label string
	// Minor ones are left out on a phone.
	Minor bool
}

type share float64

func (s share) String() string { return fmt.Sprintf("%.2f%%", float64(s)) }

// layer is one colour of a chart.
type layer struct {
	name, tone string
	value      func(wire.Ledger) int64
	states     []string
}

// leastHeight keeps one miss among a million in sight.
const leastHeight = 2.5

// newChart words its values with show.
func (v *visit) newChart(title string, series wire.LedgerSeries, show func(int64) string, layers ...layer) chart {
	points := series.Groups[0].Points
	var most int64
	for _, p := range points {
		var sum int64
		for _, l := range layers {
			sum += l.value(p.Ledger)
		}
		most = max(most, sum)
	}
	top := roundUp(most)
	c := chart{Title: title, Top: show(top), Half: show(top / 2)}
	pitch := share(100) / share(len(points))
	tickEvery := (len(points) + 5) / 6
	for i, p := range points {
		x := pitch * share(i)
		y := share(100)
		for _, l := range layers {
			if value := l.value(p.Ledger); value > 0 {
				height := max(leastHeight, share(100*float64(value)/float64(top)))
				y = max(0, y-height)
				label := fmt.Sprintf("%s · %s %s", v.When(p.From), l.name, show(value))
				c.Bars = append(c.Bars, bar{x + pitch*0.14, y, pitch * 0.72, height, l.tone, v.Tasks(p.Tasks, l.states...), label})
			}
		}
		if i%tickEvery == tickEvery/2 {
			c.Ticks = append(c.Ticks, tick{x + pitch/2, p.From.In(v.Zone).Format(tickLayouts[series.Step]), len(c.Ticks)%2 == 1})
		}
	}
	return c
}

var tickLayouts = map[wire.LedgerStep]string{wire.StepMinute: "15:04", wire.StepHour: "15:00", wire.StepDay: time.DateOnly[5:]}

// roundUp returns a round, even number that is no less.
func roundUp(n int64) int64 {
	unit := max(2, 2*int64(math.Pow10(int(math.Log10(float64(max(n, 1))))))/10)
	if n >= 4*5*unit {
		unit *= 5
	}
	return max(1, (n+unit-1)/unit) * unit
}
