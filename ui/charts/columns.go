package charts

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"chathub/repo"
)

const (
	axisWidth    = 6 // a brief number, a space and the line
	columnHeight = 6
	widestColumn = 6
	fewestMonths = 12
)

// months draws the latest months, as many as fit.
func (p *page) months(s *repo.Stats, days []time.Time) {
	first, last := days[0], days[len(days)-1]
	span := 12*(last.Year()-first.Year()) + int(last.Month()-first.Month()) + 1
	values := make([]int, min(max(span, fewestMonths), max(p.width-axisWidth, 1)))
	step := p.step(len(values))
	names, years := ruler{width: p.width}, ruler{width: p.width}
	busiest, most := last, 0
	for i := range values {
		month := time.Date(last.Year(), last.Month()-time.Month(len(values)-1-i), 1, 0, 0, 0, 0, time.UTC)
		if values[i] = s.Months[month.Format("2006-01")]; values[i] >= most {
			busiest, most = month, values[i]
		}
		at, name := axisWidth+i*step, month.Format("Jan")
		// Every month is named if there is room, or else every quarter or half year.
		if every := []int{6, 3, 3, 1}[min(step, 4)-1]; int(month.Month()-1)%every == 0 {
			names.put(at, name)
		}
		if month.Month() == time.January || i == 0 && int(13-month.Month())*step > len("2006") {
			years.put(at, month.Format("2006"))
		}
	}
	note := fmt.Sprintf("most in %s (%s)", busiest.Format("Jan 2006"), whole(most))
	if span > len(values) {
		note = fmt.Sprintf("the last %d; %s", len(values), note)
	}
	p.heading("Messages by month", note)
	p.columns(values, step, names, years)
}

// hours draws the day, two hours to a column where it is narrow.
func (p *page) hours(s *repo.Stats) {
	together := 1
	if p.width-axisWidth < len(s.Hours) {
		together = 2
	}
	values := make([]int, len(s.Hours)/together)
	step, labels := p.step(len(values)), ruler{width: p.width}
	for hour, n := range s.Hours {
		if values[hour/together] += n; hour%(3*together) == 0 {
			labels.put(axisWidth+hour/together*step, fmt.Sprintf("%02d", hour))
		}
	}
	busiest := slices.Index(s.Hours[:], slices.Max(s.Hours[:]))
	p.heading("Messages by hour", fmt.Sprintf("most from %02d:00 (%s)", busiest, whole(s.Hours[busiest])))
	p.columns(values, step, labels)
}

// step is how many cells each of n columns gets, with the gap after it.
func (p *page) step(n int) int {
	return min(max((p.width-axisWidth)/n, 1), widestColumn)
}

// columns draws values upwards, to an eighth of a line, with the labels below.
func (p *page) columns(values []int, step int, labels ...ruler) {
	blocks, most := []rune(" ▁▂▃▄▅▆▇█"), slices.Max(values)
	for row := columnHeight - 1; row >= 0; row-- {
		axis := "     │"
		if row == columnHeight-1 {
			axis = fmt.Sprintf("%4s ┤", brief(most))
		}
		var line strings.Builder
		for _, n := range values {
			block := blocks[min(max(eighths(float64(n), float64(most), columnHeight)-8*row, 0), 8)]
			line.WriteString(strings.Repeat(string(block), max(step-1, 1)) + strings.Repeat(" ", min(step-1, 1)))
		}
		p.add(p.Faint.Paint(axis) + p.Accent.Paint(strings.TrimRight(line.String(), " ")))
	}
	p.add(p.Faint.Paint("   0 └" + strings.Repeat("─", len(values)*step)))
	for _, r := range labels {
		if r.text != "" {
			p.add(p.Faint.Paint(r.text))
		}
	}
}

// eighths scales a value to so many cells. Anything at all shows as something.
func eighths(value, most float64, cells int) int {
	if value <= 0 || most <= 0 {
		return 0
	}
	return max(1, int(math.Round(8*float64(cells)*min(value/most, 1))))
}
