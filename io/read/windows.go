package read

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/prose"
)

// windowName is that of a graph's column of windows.
const windowName = "window"

// Windows says how times were cut: into windows of a Span, from an Origin.
// That is in seconds or months since 1970 and the year 0, or else in the unit of the times.
type Windows struct {
	Span   string  `json:"span"`
	Origin float64 `json:"origin"`
	// Dates tells that the times are dates, or numbers that count from 1970.
	Dates bool `json:"dates,omitempty"`
}

// Start returns the date or the number at which a window starts.
func (w Windows) Start(window int) string {
	s, _ := parseSpan(w.Span)
	at := w.Origin + float64(window)*ruler{span: s}.length()
	switch {
	case unitMonths[s.unit] > 0:
		return time.Date(0, time.Month(at+1), 1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	case !w.Dates:
		return strconv.FormatFloat(at, 'g', 12, 64)
	}
	layout := "2006-01-02 15:04:05.999"
	if length := s.count * unitSeconds[s.unit]; math.Mod(length, secondsPerDay) == 0 {
		layout = time.DateOnly
	} else if math.Mod(length, 60) == 0 {
		layout = "2006-01-02 15:04"
	}
	return strings.TrimPrefix(time.UnixMilli(int64(math.Round(1000*at))).UTC().Format(layout), "1970-01-01 ") // as times of day have
}

// span is the length of a window: so many of a unit, or without one so much of the column's own.
type span struct {
	count float64
	unit  string
}

// unitSeconds and unitMonths hold the units' lengths.
var (
	unitSeconds = map[string]float64{"s": 1, "m": 60, "min": 60, "h": 3600, "d": secondsPerDay, "w": 7 * secondsPerDay}
	unitMonths  = map[string]float64{"mo": 1, "y": 12}
)

// clockSpans are those that are chosen among for dates.
var clockSpans = []span{{1, "s"}, {10, "s"}, {1, "m"}, {5, "m"}, {15, "m"}, {1, "h"}, {3, "h"}, {6, "h"}, {1, "d"}, {7, "d"}, {1, "mo"}, {3, "mo"}, {1, "y"}, {5, "y"}, {10, "y"}, {100, "y"}}

// parseSpan returns the zero span for "".
func parseSpan(text string) (span, error) {
	number := strings.TrimRight(text, "abcdefghijklmnopqrstuvwxyz")
	count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	s := span{count, text[len(number):]}
	months := count * unitMonths[s.unit]
	if text != "" && (err != nil || !(count > 0) || math.IsInf(count, 0) || months != math.Trunc(months) || s.unit != "" && unitSeconds[s.unit]+months == 0) {
		return span{}, fmt.Errorf("--window %q is not a span such as 30s, 30m, 1h, 7d, 2w, 3mo or 1y, or a number in the unit of the times", text)
	}
	return s, nil
}

func (s span) String() string { return strconv.FormatFloat(s.count, 'f', -1, 64) + s.unit }

// ruler numbers the windows of one span.
type ruler struct {
	span
	// Times are divided by ticks, which gives seconds if the span has a unit. The first window starts at origin.
	ticks, origin float64
}

// newRuler starts at a round time: a multiple of the span, or for whole days the first midnight.
func newRuler(s span, sorted []float64, dates bool) ruler {
	r := ruler{span: s, ticks: 1}
	if s.unit != "" && !dates {
		r.ticks = ticksPerSecond(sorted[len(sorted)-1])
	}
	round := r.length()
	if unitSeconds[s.unit] > 0 {
		round = min(round, secondsPerDay)
	}
	r.origin = wholeSpans(r.place(sorted[0]), round) * round
	return r
}

func (r ruler) length() float64 { return r.count * max(1, unitSeconds[r.unit], unitMonths[r.unit]) }

// place measures a time as length does.
func (r ruler) place(x float64) float64 {
	if x /= r.ticks; unitMonths[r.unit] == 0 {
		return x
	}
	year, month, _ := time.Unix(int64(math.Floor(x)), 0).UTC().Date()
	return float64(12*year + int(month) - 1)
}

func (r ruler) window(x float64) float64 { return max(0, wholeSpans(r.place(x)-r.origin, r.length())) }

// wholeSpans forgives the rounding by which 0.3 is less than three times 0.1.
func wholeSpans(x, length float64) float64 { return math.Floor(x/length + 1e-9) }

// used counts the windows that hold any of some sorted times.
func (r ruler) used(sorted []float64) (windows int) {
	last := -1.0
	for _, x := range sorted {
		if window := r.window(x); window != last {
			windows, last = windows+1, window
		}
	}
	return windows
}

// chooseRuler takes the shortest round span that gives few enough windows, and more than one.
func chooseRuler(sorted []float64, dates bool, mostWindows int) (r ruler) {
	spans := clockSpans
	if reach := sorted[len(sorted)-1] - sorted[0]; !dates && sorted[0] < firstUnixTime {
		spans = nil
		for power := int(math.Floor(math.Log10(reach))) - 3; power < 308 && math.Pow10(power) <= reach; power++ {
			spans = append(spans, span{count: math.Pow10(power)}, span{count: 2 * math.Pow10(power)}, span{count: 5 * math.Pow10(power)})
		}
	}
	for i, s := range spans {
		next := newRuler(s, sorted, dates)
		used := next.used(sorted)
		// A longer span that parts the times as well leaves fewer windows empty.
		if i > 0 && (used < 2 || r.used(sorted) <= mostWindows && used < r.used(sorted)) {
			break
		}
		r = next
	}
	return r
}

// readWindows cuts a column of times into windows.
func (j *job) readWindows(l *listing, c *textColumn) (*graph.Column, error) {
	const mostChosen, rowsPerNode = 24, 2
	t, err := j.readTimes(l, c)
	if err != nil {
		return nil, err
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(t.numbers)))
	if j.Fitted != nil {
		return j.Fitted.cut(t, sorted)
	}
	s, _ := parseSpan(j.Window) // Validate has seen it
	r, chosen := newRuler(s, sorted, t.dates), ""
	switch {
	case len(sorted) == 1:
		return nil, fmt.Errorf("all edges have the same time in column %.60q", c.name)
	case j.Window == "":
		r, chosen = chooseRuler(sorted, t.dates, min(max(len(t.numbers)/(rowsPerNode*len(l.names)), 2), mostChosen)), "Chose "
	case t.dates && s.unit == "":
		return nil, fmt.Errorf("column %.60q holds dates, so --window needs a unit, as in %[2]sh or %[2]sd", c.name, j.Window)
	case !t.dates && s.unit != "":
		j.note("Took the numbers in %.60q as %s.", c.name, [...]string{"seconds", "milliseconds", "microseconds", "nanoseconds"}[int(math.Round(math.Log10(r.ticks)))/3])
	}
	last, used := r.window(sorted[len(sorted)-1]), r.used(sorted)
	switch {
	case !(last < math.MaxInt32):
		return nil, fmt.Errorf("windows of %s are too short for the times in %.60q; pass a longer --window", r.span, c.name)
	case used < 2 && !t.dates && s.unit != "" && sorted[0] < firstUnixTime:
		return nil, fmt.Errorf("as seconds, all numbers in %.60q fall in one window of %s; if they count days or years, pass --window without a unit, as in --window 7", c.name, r.span)
	case used < 2:
		return nil, fmt.Errorf("all times in %.60q fall in one window of %s; pass a shorter --window", c.name, r.span)
	}
	j.account.Windows = Windows{r.String(), r.origin, r.unit != "" && (t.dates || r.origin >= firstUnixTime)}
	j.note("%swindows of %s (--window), which count from 0 at %s; the edges fall in %s of %s.",
		cmp.Or(chosen, "Cut the times into "), r.span, j.account.Windows.Start(0), prose.Grouped(used), prose.Grouped(int(last)+1))
	return j.account.Windows.cut(t, sorted)
}

// cut turns times into the numbers of their windows, in place. Those before the first fall in it.
func (w Windows) cut(t times, sorted []float64) (*graph.Column, error) {
	s, err := parseSpan(w.Span)
	if err != nil || s.count == 0 || t.dates && s.unit == "" {
		return nil, fmt.Errorf("the times cannot be cut into the fit's windows of %q", w.Span)
	}
	if len(sorted) > 0 {
		r := newRuler(s, sorted, t.dates)
		r.origin = w.Origin
		for row, x := range t.numbers {
			t.numbers[row] = min(r.window(x), math.MaxInt32-1)
		}
	}
	return &graph.Column{Name: windowName, Numbers: t.numbers}, nil
}
