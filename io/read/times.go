package read

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const secondsPerDay = 24 * 60 * 60

// times holds each row's time: seconds since 1970 if they are dates, and else the numbers as written.
type times struct {
	numbers []float64
	dates   bool
}

func (j *job) readTimes(l *listing, c *textColumn) (times, error) {
	r, err := j.readNumbers(l, c)
	if err != nil {
		return times{}, err
	}
	if r.missing == 0 && !r.mostlyWords() {
		column, err := r.column(l, c.name, "mend it")
		if err != nil {
			return times{}, err
		}
		if !allKnown(column.Numbers, isPackedDate) {
			return times{numbers: column.Numbers}, nil
		}
	}
	texts := c.categories()
	if row := slices.IndexFunc(texts.Numbers, math.IsNaN); row >= 0 {
		return times{}, errorAt(l.line(row), "the edge has no time in column %.60q", c.name)
	}
	seconds, level, err := j.parseDates(texts.Levels)
	if err != nil {
		return times{}, errorAt(l.line(slices.Index(texts.Numbers, float64(level))), "%.60q in column %.60q %w", texts.Levels[level], c.name, err)
	}
	for row, level := range texts.Numbers {
		texts.Numbers[row] = seconds[int(level)]
	}
	return times{texts.Numbers, true}, nil
}

// isPackedDate reports a number such as 20240131.
func isPackedDate(x float64) bool {
	n := int(x)
	return x > 1800e4 && x < 2200e4 && x == float64(n) && n/100%100 >= 1 && n/100%100 <= 12 && n%100 >= 1 && n%100 <= 31
}

var (
	errNoDate        = errors.New("is neither a number nor a date such as 2024-01-31 14:30")
	errAmbiguousDate = errors.New("may have its day or its month first, and no other row tells; write the dates as in 2024-01-31")
	errMixedDates    = errors.New("has its day and month in another order than other rows")

	// clockPattern matches a time of day and its zone.
	clockPattern = regexp.MustCompile(`(?:^|t|[ ,]+)(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]\.?m\.?)? ?(?:z|utc|gmt)?(?:([+-])(\d\d):?(\d\d)?)?(?: utc)?`)
	datePart     = regexp.MustCompile(`\d+|\pL+`)
)

// parseDates returns each text's seconds, or else the first text that is at fault. Dates such as
// 03/04/2024 take the order of day and month from those in which it is plain.
func (j *job) parseDates(texts []string) (seconds []float64, fault int, err error) {
	orders, faults := [2][]float64{}, [2]int{-1, -1} // day first, and month first
	for i, text := range texts {
		readings := parseDate(text)
		if stored, isStored := strings.CutPrefix(text, timeMark); isStored {
			readings = [2]float64{j.storedSeconds(stored), j.storedSeconds(stored)}
		}
		if math.IsNaN(readings[0]) && math.IsNaN(readings[1]) {
			return nil, i, errNoDate
		}
		for order, x := range readings {
			if orders[order] = append(orders[order], x); math.IsNaN(x) && faults[order] < 0 {
				faults[order] = i
			}
		}
	}
	switch {
	case faults[0] >= 0 && faults[1] >= 0:
		return nil, max(faults[0], faults[1]), errMixedDates
	case faults[0] >= 0:
		return orders[1], 0, nil
	}
	for i := 0; faults[1] < 0 && i < len(texts); i++ {
		if orders[0][i] != orders[1][i] {
			return nil, i, errAmbiguousDate
		}
	}
	return orders[0], 0, nil
}

// parseDate reads a date with its day before its month and the other way round. A reading that is impossible is NaN.
func parseDate(text string) [2]float64 {
	text, clock := cutClock(strings.ToLower(text))
	var numbers []string
	month := ""
	for _, part := range datePart.FindAllString(text, 8) {
		if named := monthNumber(part); named > 0 && month == "" {
			month = strconv.Itoa(named)
		} else if part[0] <= '9' || !isAmong(part, " st nd rd th of at mon tue tues wed thu thur thurs fri sat sun ") && !strings.HasSuffix(part, "day") {
			numbers = append(numbers, part)
		}
	}
	one := func(year, month, day string) [2]float64 {
		x := daySeconds(year, month, day) + clock
		return [2]float64{x, x}
	}
	switch n, yearFirst := len(numbers), len(numbers) > 0 && len(numbers[0]) == 4; {
	case month != "" && n == 1 && yearFirst:
		return one(numbers[0], month, "1")
	case month != "" && n == 2 && yearFirst:
		return one(numbers[0], month, numbers[1])
	case month != "" && n == 2:
		return one(numbers[1], month, numbers[0])
	case month != "":
	case text == "": // a time of day alone
		return [2]float64{clock, clock}
	case n == 1 && len(numbers[0]) == 8:
		return one(numbers[0][:4], numbers[0][4:6], numbers[0][6:])
	case n == 2 && yearFirst:
		return one(numbers[0], numbers[1], "1")
	case n == 2 && len(numbers[1]) == 4:
		return one(numbers[1], numbers[0], "1")
	case n == 3 && yearFirst:
		return one(numbers[0], numbers[1], numbers[2])
	case n == 3:
		return [2]float64{daySeconds(numbers[2], numbers[1], numbers[0]) + clock, daySeconds(numbers[2], numbers[0], numbers[1]) + clock}
	}
	return [2]float64{math.NaN(), math.NaN()}
}

// isDate reports a date or a time of day that is not also a number.
func isDate(cell string) bool {
	if strings.HasPrefix(cell, timeMark) {
		return isNumber(cell[len(timeMark):])
	}
	if len(cell) < len("1:00") || !strings.ContainsAny(cell, "-/.: ") || isNumber(cell) {
		return false
	}
	readings := parseDate(cell)
	return !math.IsNaN(readings[0]) || !math.IsNaN(readings[1])
}

// storedSeconds reads a time that a workbook stores as days since 1900, or Parquet as days or parts of a second since 1970.
func (j *job) storedSeconds(text string) float64 {
	const workbookEpoch, mostDays = 25569, 1e6
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || math.IsInf(x, 0):
		return math.NaN()
	case j.account.Format == "xlsx":
		return math.Round((x - workbookEpoch) * secondsPerDay)
	case math.Abs(x) < mostDays:
		return x * secondsPerDay
	}
	return x / ticksPerSecond(x)
}

// ticksPerSecond tells the unit of a time since 1970 from its size.
func ticksPerSecond(x float64) float64 {
	ticks := 1.0
	for math.Abs(x)/ticks > 1e11 && ticks < 1e9 {
		ticks *= 1000
	}
	return ticks
}

// cutClock returns a text without its time of day, and that time in seconds from midnight in UTC.
func cutClock(text string) (rest string, seconds float64) {
	parts := clockPattern.FindStringSubmatch(text)
	if parts == nil {
		return text, 0
	}
	number := func(part int) float64 {
		x, _ := strconv.ParseFloat(strings.Replace(parts[part], ",", ".", 1), 64) // a part that is absent is 0
		return x
	}
	hour, offset := number(1), 3600*number(6)+60*number(7)
	if hour > 24 || number(2) > 59 || number(3) > 61 {
		hour = math.NaN()
	}
	if parts[4] != "" {
		if hour = math.Mod(hour, 12); parts[4][0] == 'p' {
			hour += 12
		}
	}
	if parts[5] == "-" {
		offset = -offset
	}
	return strings.TrimSpace(strings.Replace(text, parts[0], " ", 1)), 3600*hour + 60*number(2) + number(3) - offset
}

func monthNumber(word string) int {
	for month := time.January; month <= time.December && len(word) >= 3; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), word) {
			return int(month)
		}
	}
	return 0
}

// daySeconds returns NaN for a day that there is not.
func daySeconds(year, month, day string) float64 {
	layout := "2006 1 2"
	if len(year) == 2 {
		layout = "06 1 2"
	}
	t, err := time.Parse(layout, year+" "+month+" "+day)
	if err != nil {
		return math.NaN()
	}
	return float64(t.Unix())
}
